"""The tables of the papers and of the manual."""
