"""From sentences to trees: the parser, and a folder for each of its methods."""
