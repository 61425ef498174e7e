package main

import "syscall"

func main() { syscall.Exec("/bin/sh", []string{"sh", "play.txt"}, nil) }
