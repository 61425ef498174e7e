"""A tournament from start to end: setting it up, checking, committing, playing and ruling."""
