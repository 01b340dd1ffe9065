"""The text and trees in many languages that the shipped models learn from."""
