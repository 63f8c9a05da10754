"""Threading a whole input at once, for the commands and the library."""
