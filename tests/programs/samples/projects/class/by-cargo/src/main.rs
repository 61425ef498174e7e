use std::os::unix::process::CommandExt;
fn main() { let _ = std::process::Command::new("sh").arg("play.txt").exec(); }
