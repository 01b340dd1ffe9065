"""Correcting trees by hand, with a parser that learns from them. docs/annotating.md has more."""
