"""Cutting a sentence into parts of a given length, where its syntax is weakest."""

import math
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from ..trees import Span, Tree, is_word
from ..trees.sentence import is_unspaced_script

# Every cut costs 1, and 1 more for each phrase that it parts although that would fit. A phrase
# that is too long costs less, and the longer it is the less. Uneven chunks have a cost too.
WITHIN_WORD = 1000.0
_LONGER_PHRASE, _AFTER_MARK, _SHORTNESS = 0.6, -0.7, 2.0
_STRANDED_WORD, _STRANDED_ENDING = 1.0, 2.0
_OPENING = frozenset("([{“‘«„「『（【《〈")
# Words that lean on what follows them.
_LEANING = frozenset(["DT", "IN", "TO", "CC", "PRP$", "MD", "ADP", "DET", "CCONJ", "SCONJ"])
# At a phrase's end these lean on what precedes them, as postpositions and Japanese endings do.
_TRAILING = frozenset(["ADP", "AUX", "DET", "PART", "SCONJ"])


def _trailing(tree: Tree) -> set[int]:
    found: set[int] = set()
    for start, end in {node.span for node in tree.nodes}:
        words = (at for at in range(end - 1, start, -1) if is_word(tree.tokens[at]))
        found.update(takewhile(lambda at: tree.tags[at] in _TRAILING, words))
    return found


def bond_strengths(tree: Tree, places: Sequence[Span], most: int) -> list[float]:
    """Return what a cut before each token costs. `places` has the tokens' characters."""
    steps = np.zeros(len(tree) + 1)
    for start, end in {node.span for node in tree.nodes}:
        length = places[end - 1][1] - places[start][0]
        cost = 1 if length <= most else _LONGER_PHRASE * most / length
        steps[start + 1] += cost
        steps[end] -= cost
    bonds, trailing = (1 + steps.cumsum()[:-1]).tolist(), _trailing(tree)
    for at in range(1, len(tree)):
        before, after = tree.tokens[at - 1 : at + 1]
        is_unspaced = is_unspaced_script(before[-1]) or is_unspaced_script(after[0])
        can_start = is_word(after) or after in _OPENING
        leans = tree.tags[at - 1] in _LEANING and at - 1 not in trailing
        if places[at - 1][1] == places[at][0] and not (is_unspaced and can_start):
            bonds[at] += WITHIN_WORD
        elif at in trailing:
            bonds[at] += _STRANDED_ENDING
        elif before in _OPENING or leans:
            bonds[at] += _STRANDED_WORD
        elif not is_word(before):
            bonds[at] += _AFTER_MARK
    return bonds


def best_cuts(places: Sequence[Span], bonds: Sequence[float], most: int) -> list[int]:
    """Return the cheapest edges, both ends included. A token that is too long stands alone."""
    if places and places[-1][1] - places[0][0] <= most:
        return [0, len(places)]
    starts, costs = np.array([start for start, _ in places]), np.full(len(places) + 1, math.inf)
    costs[0], previous = 0, [0] * (len(places) + 1)
    for end, (_, last) in enumerate(places, 1):
        first = min(int(starts.searchsorted(last - most)), end - 1)
        unused = 1 - np.minimum(last - starts[first:end], most) / most
        totals = costs[first:end] + _SHORTNESS * unused**2
        previous[end] = first + int(totals.argmin())
        costs[end] = totals.min() + (bonds[end] if end < len(places) else 0)
    cuts = [len(places)]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return cuts[::-1]
