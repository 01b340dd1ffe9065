"""Constituency trees for any spaCy pipeline, without a treebank.

docs/reference.md names what is public. Importing this registers the components and extensions.
"""

import wrapt

from .errors import HeadsupError, HeadsupWarning, NonConstituentError, NotParsedError, PatternError

__all__ = [
    "HeadsupError",
    "HeadsupWarning",
    "NonConstituentError",
    "NotParsedError",
    "PatternError",
]


# spaCy takes seconds to import, and `headsup --help` should not wait for it.
@wrapt.when_imported("spacy")
def _register(_: object) -> None:
    from .pipeline import factory, grammar_factory, lm_factory  # noqa: F401
