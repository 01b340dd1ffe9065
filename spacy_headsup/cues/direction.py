"""Whether a language's heads come first or last, told from raw text alone."""

import math
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

_ENDING_LETTERS, _PSEUDO_COUNTS = 2, 5


class Direction(StrEnum):
    initial = "head-initial"
    final = "head-final"
    mixed = "mixed"

    @property
    def final_share(self) -> float:
        """How much the head-final cues count. The head-initial ones have the rest."""
        return {Direction.initial: 0.0, Direction.mixed: 0.5, Direction.final: 1.0}[self]


class Signs(NamedTuple):
    """Each is positive in a head-initial language."""

    # Frequent words follow breaks more often than they precede them.
    frequent_words: float
    # Endings foretell a sentence's first word better than its last, which would else be a verb.
    endings: float
    # More words shun the place before a break, like "of", than the place after one.
    function_words: float

    @property
    def direction(self) -> Direction:
        """The limits were chosen on the tuning files' words. Between them the test is unsure."""
        lean = self.frequent_words + self.endings
        if lean > 0 and self.function_words > 0.2:
            return Direction.initial
        return Direction.final if lean < -0.15 and self.function_words < 1.2 else Direction.mixed


def told_by_endings(words: Mapping[str, int], marked: Counter[str]) -> float:
    """Return how well endings tell which tokens are marked, in nats for each marked one.

    A token is judged by the others with its ending, so that a rare ending tells nothing.
    """
    totals: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    for word, count in words.items():
        totals[word[-_ENDING_LETTERS:]] += count
        hits[word[-_ENDING_LETTERS:]] += marked[word]
    rate, gain = hits.total() / max(totals.total(), 1), 0.0
    for ending, total in totals.items():
        for count, usual in ((hits[ending], rate), (total - hits[ending], 1 - rate)):
            if count:
                expected = (count - 1 + _PSEUDO_COUNTS * usual) / (total - 1 + _PSEUDO_COUNTS)
                gain += count * math.log(expected / usual)
    return gain / max(hits.total(), 1)
