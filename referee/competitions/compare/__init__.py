"""Is NEW better than OLD? Paired games and a test that may stop at any time."""
