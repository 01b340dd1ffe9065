"""Tregex's language of tree patterns. docs/tregex.md describes it."""

from .pattern import Hit, Pattern, Searcher, pattern_of

__all__ = ["Hit", "Pattern", "Searcher", "pattern_of"]
