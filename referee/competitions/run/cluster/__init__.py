"""Plays a competition on Dask distributed. Only this package imports it."""
