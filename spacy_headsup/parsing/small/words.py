"""How the small model knows a token: by its vocabulary of words or pieces, and by its spelling."""

import re
import zlib
from itertools import groupby

from ...models.networks import SmallDesign
from .wordpieces import Wordpieces

UNKNOWN = 0
# How many vectors of spelling there are, for one language and for many.
_BUCKETS, _WORLD_BUCKETS = 6000, 24_000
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
        "A" if char.isupper() else "a" if char.isalpha() else "0" if char.isdigit() else "."
        for char in token[:20]
    )
    return "".join(kind for kind, _ in groupby(kinds))[:4] + "-" * ("-" in token)


class Lexicon(dict[str, tuple[int, ...]]):
    """Each token's numbers: `fixed` of the vocabulary, as many that are common, five of spelling.

    The last two of `size` numbers say whether a space follows.
    """

    def __init__(self, design: SmallDesign) -> None:
        super().__init__()
        self._numbers = {word: number for number, word in enumerate(design.words, 1)}
        self._pieces = Wordpieces(self._numbers) if design.has_pieces else None
        self.fixed, self._buckets = (3, _WORLD_BUCKETS) if design.has_pieces else (1, _BUCKETS)
        self._common, self.size = design.common, 1 + design.common + self._buckets + 2

    def __missing__(self, token: str) -> tuple[int, ...]:
        if len(self) >= _REMEMBERED:
            self.clear()
        form = normal_form(token)
        if self._pieces:
            words = self._pieces.first_middle_last(token)
        else:
            words = (
                self._numbers.get(form) or self._numbers.get(form.rpartition("-")[2], UNKNOWN),
            )
        common = [word if word <= self._common else UNKNOWN for word in words]
        parts = f"<{form[:3]}", f"{form[-1:]}>", f"{form[-2:]}>>", f"{form[-3:]}>>>", _shape(token)
        hashes = (zlib.crc32(part.encode(errors="replace")) % self._buckets for part in parts)
        self[token] = found = *words, *common, *(1 + self._common + hashed for hashed in hashes)
        return found
