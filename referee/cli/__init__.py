"""The command line: each command reads its arguments, calls a function and prints."""
