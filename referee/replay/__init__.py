"""One verdict on any file, and what can be taken from it. It starts no process."""
