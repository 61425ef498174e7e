"""Runs one game: seats, processes, clocks and faults."""
