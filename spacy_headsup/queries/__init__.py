"""What is asked of a tree: patterns and measures."""
