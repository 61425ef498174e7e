"""Ratings and sequential bounds: numbers in, numbers out."""
