"""From sentences to trees: the parser, its decoder, and a folder for each method."""
