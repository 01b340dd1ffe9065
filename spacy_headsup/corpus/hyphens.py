"""Joining a line to the next: a word that was broken there becomes whole again."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ..languages.telling import english_words
from ..trees.sentence import is_unspaced_script

_LONGEST_WORD = 60
_BROKEN = re.compile(r"([^\W\d_]+)[-\u2010]$")
_HYPHEN = re.compile(r"\w[-\u2010\xad]")
_REST = re.compile(r"([^\W\d_]+)")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
# As in "pre- and post-war".
_AFTER_HANGING_HYPHEN = {"and", "or", "und", "oder", "og", "och"}


class Joiner:
    """Goes by how the text itself spells a word, and then by the commonest English words."""

    def __init__(self, sample: str) -> None:
        self._spellings = set(_WORD.findall(sample.lower()))

    def lines(self, lines: Iterable[str], keep_breaks: bool = False) -> str:
        """With `keep_breaks`, only a line that ends in a word's hyphen is joined to the next."""
        kept = [*filter(None, map(str.strip, lines))]
        parts = (
            f"{line}\n" if keep_breaks and not _HYPHEN.match(line[-2:]) else self(line, following)
            for line, following in pairwise(kept)
        )
        return "".join([*parts, *kept[-1:]])

    def __call__(self, line: str, following: str) -> str:
        """Return the line as it is to stand before the following one. Both are stripped."""
        if line.endswith("\xad"):
            return line
        if line[-1] == "-" and line[-2:-1].isdecimal():  # As in "85-page", and "8- or 9-page".
            return f"{line} " if following.split(None, 1)[0] in _AFTER_HANGING_HYPHEN else line
        if not (broken := _BROKEN.search(line[-_LONGEST_WORD:])):
            is_unspaced = is_unspaced_script(line[-1]) and is_unspaced_script(following[0])
            return line if is_unspaced else f"{line} "
        rest = _REST.match(following[:_LONGEST_WORD])
        if not rest or (rest[1][0].isupper() and not broken[1].isupper()):
            return line
        first, second = broken[1].lower(), rest[1].lower()
        if f"{first}-{second}" in self._spellings:
            return line
        if first + second in self._spellings or first + second in english_words():
            return line[:-1]
        if second in _AFTER_HANGING_HYPHEN:
            return f"{line} "
        return line if {first, second} <= english_words() else line[:-1]
