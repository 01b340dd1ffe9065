"""How good the next best trees are, and how much work the editor saves."""
