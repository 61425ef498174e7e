require("child_process").spawnSync("sh", ["play.txt"], { stdio: "inherit" });
