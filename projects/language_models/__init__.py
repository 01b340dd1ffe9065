"""The language models' experiments."""
