"""The built-in players and the small library that they are written on."""
