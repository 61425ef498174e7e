"""What people read at a terminal: the wording of events, the picture of a table, reports."""
