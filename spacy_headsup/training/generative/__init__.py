"""What the grammars and the language models share."""
