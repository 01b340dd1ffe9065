"""The English text and trees that the shipped models learn from."""
