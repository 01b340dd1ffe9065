"""Dynamic programs. Arrays in, arrays out."""
