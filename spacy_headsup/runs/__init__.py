"""A pipeline over a corpus. The commands are thin layers over these functions."""

from typing import TYPE_CHECKING, Any

from ..corpus.reading import Reading
from .options import ParserOptions

if TYPE_CHECKING:
    from .parsing import parse_corpus

__all__ = ["ParserOptions", "Reading", "parse_corpus"]


def __getattr__(name: str) -> Any:
    """`parse_corpus` needs spaCy, which `headsup --help` should not wait for."""
    if name != "parse_corpus":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .parsing import parse_corpus

    return parse_corpus
