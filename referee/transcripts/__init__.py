"""Reads a transcript, and plays it through the rules again."""
