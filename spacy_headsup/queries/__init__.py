"""What is asked of a tree: patterns, head words and measures."""
