"""What every package shares: files, limits, spelling and options."""
