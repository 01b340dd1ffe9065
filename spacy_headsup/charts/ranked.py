"""The k best trees, and the sum over all trees, whether they are binary or flat.

`options[start, end, option]` is the log weight of making a span a phrase in that way. Option 0
is to make it none. Where that is ruled out for every span of several leaves, trees are binary.

A phrase holds an item and a rest. An item is a phrase or a leaf, and a rest may also be several
items. So each tree is made in exactly one way.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

Options = Float[np.ndarray, "gaps gaps options"]
Totals = Float[np.ndarray, "spans ways"]
# What is kept of each span's totals, and which of them those were.
_Keep = Callable[[Totals], tuple[Totals, np.ndarray | int]]
_ITEM, _REST, _CONTENT = range(3)


class Ranked(NamedTuple):
    score: float
    # The start, end and option of each phrase, in preorder.
    phrases: list[tuple[int, int, int]]


def log_sum(options: Options) -> float:
    totals, _ = _filled(options, 1, lambda ways: (np.logaddexp.reduce(ways, 1, keepdims=True), 0))
    return float(totals[_ITEM, 0, -1, 0])


def ranked_trees(options: Options, k: int) -> list[Ranked]:
    """Return the best trees, best first. There may be fewer than k."""

    def keep(totals: Totals) -> tuple[Totals, np.ndarray]:
        best = np.argpartition(-totals, k - 1, axis=1)[:, :k]
        best = np.take_along_axis(best, np.take_along_axis(-totals, best, 1).argsort(1), 1)
        return np.take_along_axis(totals, best, 1), best

    (totals, choices), pairs = _filled(options, k, keep), _pairs(k).T.tolist()

    def read(rank: int) -> list[tuple[int, int, int]]:
        phrases, pending = [], [(_ITEM, 0, len(options) - 1, rank)]
        while pending:
            kind, start, end, rank = pending.pop()
            option, rank = divmod(choices.item(kind, start, end, rank), k)
            phrases += [(start, end, option)] * bool(option)
            if end - start > 1:
                width, pair = divmod(choices.item(_CONTENT, start, end, rank), len(pairs))
                split, (left, right) = start + width + 1, pairs[pair]
                pending += [(_REST, split, end, right), (_ITEM, start, split, left)]
        return phrases

    scores = enumerate(totals[_ITEM, 0, -1].tolist())
    return [Ranked(score, read(rank)) for rank, score in scores if score > -np.inf]


def _pairs(k: int) -> Int[np.ndarray, "2 pairs"]:
    """The ranks of two halves that can together be among the k best."""
    return np.array([(left, right) for left in range(k) for right in range(k // (left + 1))]).T


def _filled(options: Options, k: int, keep: _Keep) -> tuple[np.ndarray, np.ndarray]:
    leaves, (left, right) = len(options) - 1, _pairs(k)
    totals = np.full((3, leaves + 1, leaves + 1, k), -np.inf)
    choices = np.zeros(totals.shape, np.int32)
    for width in range(1, leaves + 1):
        starts = np.arange(leaves - width + 1)
        ends, splits = starts + width, starts[:, None] + np.arange(1, width)
        content = _CONTENT, starts, ends
        if width == 1:
            totals[*content, 0] = 0
        else:
            items = totals[_ITEM, starts[:, None], splits][..., left]
            halves = items + totals[_REST, splits, ends[:, None]][..., right]
            totals[content], choices[content] = keep(halves.reshape(len(starts), -1))
        ways = options[starts, ends, :, None] + totals[content][:, None]
        for kind in (_REST, _ITEM):
            if kind == _ITEM and width > 1:
                ways[:, 0] = -np.inf
            cells = kind, starts, ends
            totals[cells], choices[cells] = keep(ways.reshape(len(starts), -1))
    return totals, choices
