"""What follows from the games of a competition: standings, feedback and qualifiers."""
