"""From a class list and a tournament's standings to a result for each student."""
