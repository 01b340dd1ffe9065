"""How the small model knows a token: as a word of its vocabulary, and by its spelling."""

import re
import zlib
from collections.abc import Sequence
from itertools import groupby

UNKNOWN, BUCKETS = 0, 6000
_REMEMBERED, _DIGIT = 30_000, re.compile(r"\d")
_PLAIN_MARKS = str.maketrans("‘’‚“”„–—", "'''\"\"\"--")
# As the Penn Treebank writes them.
_ESCAPED = {"``": '"', "''": '"', "`": "'", "-lrb-": "(", "-rrb-": ")"}


def normal_form(token: str) -> str:
    if token in ("–", "—"):
        return "--"
    form = _DIGIT.sub("0", token.lower().translate(_PLAIN_MARKS))
    return _ESCAPED.get(form, form)


def _shape(token: str) -> str:
    kinds = (
        "A" if own.isupper() else "a" if own.isalpha() else "0" if own.isdigit() else "."
        for own in token[:20]
    )
    return "".join(kind for kind, _ in groupby(kinds))[:4] + "-" * ("-" in token)


class Lexicon(dict[str, tuple[int, ...]]):
    """Each token's numbers: its word, that word again if it is common, and five of spelling.

    The last two of `size` numbers say whether a space follows.
    """

    def __init__(self, words: Sequence[str], common: int) -> None:
        """`words` are in their normal form, and the first `common` of them are common."""
        super().__init__()
        self._numbers = {word: number for number, word in enumerate(words, 1)}
        self.common, self.size = common, 1 + common + BUCKETS + 2

    def __missing__(self, token: str) -> tuple[int, ...]:
        if len(self) >= _REMEMBERED:
            self.clear()
        form = normal_form(token)
        word = self._numbers.get(form) or self._numbers.get(form.rpartition("-")[2], UNKNOWN)
        parts = f"<{form[:3]}", f"{form[-1:]}>", f"{form[-2:]}>>", f"{form[-3:]}>>>", _shape(token)
        hashes = (zlib.crc32(part.encode(errors="replace")) % BUCKETS for part in parts)
        spelling = (1 + self.common + own for own in hashes)
        self[token] = found = word, word if word <= self.common else UNKNOWN, *spelling
        return found
