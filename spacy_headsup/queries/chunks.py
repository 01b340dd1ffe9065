"""Cutting a sentence into parts of a given length, where its syntax is weakest."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile

import numpy as np

from ..trees import Span, Tree, is_word
from ..trees.sentence import is_unspaced_script

# Any measure of a string's length.
Size = Callable[[str], float]
# Where a token starts and ends, by that measure.
Extent = tuple[float, float]

# No token counts for less, so that no run has the size 0.
_LEAST_SIZE = 2**-20
# Every cut costs 1, and 1 more for each phrase that it parts although that would fit. A phrase
# that is too long costs less, and the longer it is the less. Uneven chunks have a cost too.
_WITHIN_WORD, _STRANDED_MARK = 1000.0, 3000.0
_LONGER_PHRASE, _AFTER_MARK, _SHORTNESS = 0.6, -0.7, 2.0
_STRANDED_WORD, _STRANDED_ENDING = 1.0, 2.0
_OPENING = r"[\p{Ps}\p{Pi}¿¡⸘`\"'＂＇]"
_CLOSING = r"[\p{Pe}\p{Pf}\p{Terminal_Punctuation}…‥]"
# The quotes that open in one language and close in another, and what may close each of them.
_QUOTES = {"«": "»", "»": "«»", "‹": "›", "›": "‹›", "“": "”", "”": "”", "‘": "’", "’": "’"}
_QUOTES |= {"„": "“”", "‚": "‘’", '"': '"', "'": "'", "＂": "＂", "＇": "＇"}
_NO_BREAK = re.compile("[\xa0\u2007\u202f]+")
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


def _marks(tokens: Sequence[str], gaps: Sequence[str]) -> tuple[set[int], set[int]]:
    """Return the marks that belong to what follows them, and those that belong to what precedes."""
    import regex  # Here, because spaCy imports this module whenever it starts.

    opening, closing, open_quotes = set[int](), set[int](), list[str]()
    for at, token in enumerate(tokens):
        if is_word(token):
            continue
        mark, is_last = token[0], at + 1 == len(tokens)
        is_free_before = not at or bool(gaps[at]) or at - 1 in opening or tokens[at - 1][-1] in "'’"
        is_free_after = is_last or bool(gaps[at + 1])
        if open_quotes and mark in _QUOTES[open_quotes[-1]]:
            open_quotes.pop()
            closing.add(at)
            continue
        if mark not in _QUOTES:
            opens = bool(regex.match(_OPENING, mark))
        elif is_last or (is_free_after and not is_free_before):
            opens = False
        elif is_free_before and not is_free_after and is_word(tokens[at + 1]):
            opens = True
        else:
            opens = not at or tokens[at - 1] == ":" or bool(regex.match(_OPENING, mark))
        if opens:
            opening.add(at)
            open_quotes += [mark] * (mark in _QUOTES)
        elif mark in _QUOTES or regex.match(_CLOSING, mark):
            closing.add(at)
    return opening, closing


def bond_strengths(
    tree: Tree, places: Sequence[Extent], gaps: Sequence[str], most: float
) -> list[float]:
    """Return what a cut before each token costs, given its extent and the space before it."""
    steps = np.zeros(len(tree) + 1)
    for start, end in {node.span for node in tree.nodes}:
        length = places[end - 1][1] - places[start][0]
        cost = 1 if length <= most else _LONGER_PHRASE * most / length
        steps[start + 1] += cost
        steps[end] -= cost
    bonds, trailing = (1 + steps.cumsum()[:-1]).tolist(), _trailing(tree)
    opening, closing = _marks(tree.tokens, gaps)
    for at in range(1, len(tree)):
        before, after = tree.tokens[at - 1 : at + 1]
        is_unspaced = is_unspaced_script(before[-1]) or is_unspaced_script(after[0])
        can_start = is_word(after) or at in opening
        is_joined = _NO_BREAK.fullmatch(gaps[at]) or not (gaps[at] or (is_unspaced and can_start))
        if at - 1 in opening or at in closing:
            bonds[at] += _STRANDED_MARK
        elif is_joined:
            bonds[at] += _WITHIN_WORD
        elif at in trailing:
            bonds[at] += _STRANDED_ENDING
        elif tree.tags[at - 1] in _LEANING and at - 1 not in trailing:
            bonds[at] += _STRANDED_WORD
        elif not is_word(before):
            bonds[at] += _AFTER_MARK
    return bonds


def best_cuts(places: Sequence[Extent], bonds: Sequence[float], most: float) -> list[int]:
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


def _extents(tokens: Sequence[str], gaps: Sequence[str], size: Size) -> list[Extent]:
    """Estimate the size of any run of tokens from those of single ones and of pairs.

    That is exact for characters and for words, and close for a tokenizer's pieces.
    """
    size = cache(size)
    pairs = zip(["", *tokens], gaps, tokens, strict=False)
    added = [size(before + gap + token) - size(before) for before, gap, token in pairs]
    ends = np.maximum(added, 0).cumsum()
    starts = ends - np.maximum(list(map(size, tokens)), _LEAST_SIZE)
    return list(zip(np.minimum.accumulate(starts[::-1])[::-1].tolist(), ends.tolist(), strict=True))


def cut_parts(
    tree: Tree, gaps: Sequence[str], parts: Sequence[Span], most: int, size: Size
) -> Iterator[list[Span]]:
    """Yield the chunks of each of some runs of its tokens. Only a single token is ever too long."""
    places: list[Extent] = []
    bonds: list[float] = []
    for part in parts:
        chunks, waiting = [], [part]
        while waiting:
            start, end = run = waiting.pop()
            rest = (gaps[at] + tree.tokens[at] for at in range(start + 1, end))
            if end - start == 1 or (real := size(tree.tokens[start] + "".join(rest))) <= most:
                chunks.append(run)
                continue
            if not places:
                places = _extents(tree.tokens, gaps, size)
                bonds = bond_strengths(tree, places, gaps, most)
            # The limit is scaled by the estimate's error. If rounding spares the run, it is halved.
            limit = most * ((places[end - 1][1] - places[start][0]) / real)
            cuts = best_cuts(places[start:end], bonds[start:end], limit)
            cuts = cuts if len(cuts) > 2 else [0, (end - start) // 2, end - start]
            waiting += reversed(list(pairwise(start + cut for cut in cuts)))
        yield chunks
