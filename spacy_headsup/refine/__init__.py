"""Cues from raw text, the span scorer, self-training, and the parser that uses them."""
