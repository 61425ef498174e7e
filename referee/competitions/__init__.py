"""Many games: running them, keeping them, and saying what they show."""
