"""Every call that depends on the operating system. Replay and the library use none."""
