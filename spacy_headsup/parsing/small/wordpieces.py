"""Cutting a token into the pieces of a vocabulary, much as XLM-R's tokenizer does."""

import math
import unicodedata
from collections.abc import Mapping

# It stands before each word. Alone it is a piece too, which says nothing.
SPACE = "▁"
LONGEST_PIECE = 16
# Only the two ends of a longer token are read.
_LONGEST_TOKEN = 40
# By Zipf's law, a piece's log-probability is minus the log of its rank, less a constant.
_PIECE_COST, _UNKNOWN_COST = 2.5, 30.0


def piece_cost(rank: int) -> float:
    return _PIECE_COST + math.log(rank) if rank else _UNKNOWN_COST


class Wordpieces:
    def __init__(self, ranks: Mapping[str, int]) -> None:
        """The commonest piece has the rank 1. A character that is in none gets 0."""
        self._ranks = ranks

    def cheapest(self, text: str) -> tuple[float, tuple[str, ...]]:
        if text in self._ranks:
            return piece_cost(self._ranks[text]), (text,)
        best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
        for end in range(1, len(text) + 1):
            least, first = math.inf, 0
            for start in range(max(end - LONGEST_PIECE, 0), end):
                rank = self._ranks.get(text[start:end], 0)
                if (rank or start == end - 1) and (
                    cost := best[start][0] + piece_cost(rank)
                ) < least:
                    least, first = cost, start
            best.append((least, (*best[first][1], text[first:end])))
        return best[-1]

    def of(self, token: str) -> list[str]:
        """A token with capitals is read in lower case, if that is likelier."""
        if len(token) > _LONGEST_TOKEN:
            token = token[: _LONGEST_TOKEN // 2] + token[-_LONGEST_TOKEN // 2 :]
        text = SPACE + SPACE.join(unicodedata.normalize("NFKC", token).split())
        _, pieces = min(map(self.cheapest, {text, text.lower()}))
        return [piece for piece in pieces if piece != SPACE]

    def first_middle_last(self, token: str) -> tuple[int, ...]:
        """Return those pieces' ranks. The middle one is the longest of the others, if any."""
        pieces = self.of(token) or [""]
        middle = max(pieces[1:-1], key=len, default="")
        return tuple(self._ranks.get(piece, 0) for piece in (pieces[0], middle, pieces[-1]))
