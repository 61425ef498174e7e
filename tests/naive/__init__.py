"""A second reading of the rules, to hold the engine against. It imports nothing from the product."""
