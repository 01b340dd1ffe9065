"""Constituency trees for any spaCy pipeline, without a treebank.

docs/reference.md names what is public. Importing this registers the components and extensions.
"""

from .errors import HeadsupError, HeadsupWarning, NonConstituentError, NotParsedError
from .pipeline import factory, grammar_factory, lm_factory  # noqa: F401

__all__ = ["HeadsupError", "HeadsupWarning", "NonConstituentError", "NotParsedError"]
