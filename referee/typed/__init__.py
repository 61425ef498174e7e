"""Reads and judges games that were typed at a real table."""
