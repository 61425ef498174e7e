"""Which values of its options make a bot play best? A search, and then a comparison."""
