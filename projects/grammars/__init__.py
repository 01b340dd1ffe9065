"""The grammars' experiments."""
