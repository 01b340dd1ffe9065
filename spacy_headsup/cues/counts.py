"""How often each word stands beside a break in raw text."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..trees import Sentence
from ..trees.punctuation import paired_marks
from ..trees.sentence import is_unspaced_script
from .direction import Direction, Signs, told_by_endings

_PSEUDO_COUNTS = 5


def classify_gaps(
    sentence: Sentence,
) -> tuple[Bool[np.ndarray, " gaps"], Bool[np.ndarray, " gaps"]]:
    """Return which gaps are breaks and which are joins. The sentence's two edges are gaps too.

    A break is an edge of the sentence, or punctuation. A join is one mark that ties two words with
    no space, such as a hyphen.
    """
    tokens, breaks, joins = sentence.tokens, [True], [False]
    for left, right in pairwise(sentence.word_positions):
        is_tight = right - left == 2 and not any(sentence.spaces[left:right])
        is_join = is_tight and not any(
            map(is_unspaced_script, (tokens[left][-1], tokens[right][0]))
        )
        joins.append(is_join)
        breaks.append(right - left > 1 and not is_join)
    return np.array([*breaks, True]), np.array([*joins, False])


def unpaired_breaks(sentence: Sentence) -> Bool[np.ndarray, " gaps"]:
    """Return the breaks that the cues heed. A phrase often runs on across a quote or a bracket."""
    paired = {at for first, after in paired_marks(sentence.tokens) for at in (first, after - 1)}
    gaps = (range(left + 1, right) for left, right in pairwise(sentence.word_positions))
    return classify_gaps(sentence)[0] & [True, *(not paired.issuperset(gap) for gap in gaps), True]


@dataclass(frozen=True)
class CueCounts:
    """For each lower-cased word: how often it occurs, precedes a break, and follows one."""

    total: Counter[str] = field(default_factory=Counter)
    before_break: Counter[str] = field(default_factory=Counter)
    after_break: Counter[str] = field(default_factory=Counter)
    made_from: str = ""
    direction: Direction = Direction.mixed

    @classmethod
    def count(cls, sentences: Iterable[Sentence]) -> Self:
        counts, firsts, lasts = cls(), Counter[str](), Counter[str]()
        for sentence in sentences:
            words, breaks = [word.lower() for word in sentence.words], unpaired_breaks(sentence)
            counts.total.update(words)
            counts.before_break.update(w for w, b in zip(words, breaks[1:], strict=False) if b)
            counts.after_break.update(w for w, b in zip(words, breaks, strict=False) if b)
            firsts.update(words[:1])
            lasts.update(words[-1:])
        endings = told_by_endings(counts.total, firsts) - told_by_endings(counts.total, lasts)
        signs = Signs(counts._frequent_words_sign(), endings, counts._function_words_sign())
        return replace(counts, direction=signs.direction)

    def __add__(self, other: "CueCounts") -> Self:
        """The sum has the direction of the larger."""
        return type(self)(
            self.total + other.total,
            self.before_break + other.before_break,
            self.after_break + other.after_break,
            direction=(self if self.words >= other.words else other).direction,
        )

    @cached_property
    def words(self) -> int:
        return self.total.total()

    def _frequent_words_sign(self) -> float:
        surplus = sum(
            (self.after_break[word] - self.before_break[word]) * math.log(count)
            for word, count in self.total.items()
        )
        return surplus / max(self.before_break.total(), 1)

    def _function_words_sign(self) -> float:
        shunning = np.minimum(self.log_ratios(list(self.total)), 0) ** 2
        ends, starts = shunning @ np.array(list(self.total.values())) + 1e-9
        return math.log(ends / starts)

    @cached_property
    def _break_rate(self) -> float:
        return (self.before_break.total() + 1) / (self.words + 1)

    def log_ratios(self, words: Sequence[str]) -> Float[np.ndarray, "2 words"]:
        """Return how much likelier than usual a break is after each word, and before each."""
        lowered, rate = [word.lower() for word in words], self._break_rate
        seen = np.array(
            [[side[w] for w in lowered] for side in (self.before_break, self.after_break)]
        )
        totals = np.array([self.total[word] for word in lowered])
        return np.log((seen + _PSEUDO_COUNTS * rate) / (totals + _PSEUDO_COUNTS) / rate)
