"""Plays an event on Dask distributed. Only this package imports it."""
