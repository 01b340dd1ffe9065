"""One file for each command's work, as functions. `cli/` only reads the options and reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..processing.options import ParserOptions
from ..processing.reading import Reading

if TYPE_CHECKING:
    from .clauses import clauses_corpus
    from .measure import measure_corpus
    from .parse import parse_corpus
    from .search import search_corpus

__all__ = [
    "ParserOptions",
    "Reading",
    "clauses_corpus",
    "measure_corpus",
    "parse_corpus",
    "search_corpus",
]

_MODULES = {
    "clauses_corpus": "clauses",
    "measure_corpus": "measure",
    "parse_corpus": "parse",
    "search_corpus": "search",
}


def __getattr__(name: str) -> Any:
    """The functions need spaCy, which `headsup --help` should not wait for."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
