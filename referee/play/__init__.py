"""One game at a terminal, and the seat for a person."""
