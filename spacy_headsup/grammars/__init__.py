"""Scalar, neural and compound PCFGs: training, parsing, analysis and export."""

from .analysis import analyse
from .errors import GrammarError
from .export import to_nltk_pcfg
from .grammar import Grammar
from .induction import induce
from .parsing import label, parse
from .sampling import sample
from .settings import Recipe, preset

__all__ = [
    "Grammar",
    "GrammarError",
    "Recipe",
    "analyse",
    "induce",
    "label",
    "parse",
    "preset",
    "sample",
    "to_nltk_pcfg",
]
