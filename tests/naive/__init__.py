"""A second reading of the rules, sharing no code with the engine, to hold it against."""
