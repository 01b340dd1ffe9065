"""Cues to phrases in raw text and in attention, which the parser and the grammars share."""
