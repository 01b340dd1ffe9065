"""Tregex's language of tree patterns. docs/tregex.md describes it."""

from .pattern import Hit, Pattern, Searcher, pattern_of
from .tagsets import NameCheck

__all__ = ["Hit", "NameCheck", "Pattern", "Searcher", "pattern_of"]
