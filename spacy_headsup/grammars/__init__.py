"""PCFGs of five kinds: training, parsing, analysis and export."""

from ..errors import needing_full_install

with needing_full_install("A grammar"):
    from .analysis import analyse
    from .errors import GrammarError
    from .export import to_nltk_pcfg
    from .grammar import Grammar
    from .induction import induce
    from .parsing import dependencies, label, parse
    from .retrieval import retrieval
    from .sampling import sample
    from .settings import Recipe, preset

__all__ = [
    "Grammar",
    "GrammarError",
    "Recipe",
    "analyse",
    "dependencies",
    "induce",
    "label",
    "parse",
    "preset",
    "retrieval",
    "sample",
    "to_nltk_pcfg",
]
