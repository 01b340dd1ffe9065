"""The errors that a user of grammars can meet."""

from ..errors import HeadsupError


class GrammarError(HeadsupError):
    """A grammar cannot be built, read or used as asked."""
