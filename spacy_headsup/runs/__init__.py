"""A pipeline over a corpus. The commands are thin layers over these functions."""

from ..corpus.reading import Reading
from .loading import ParserOptions
from .parsing import parse_corpus

__all__ = ["ParserOptions", "Reading", "parse_corpus"]
