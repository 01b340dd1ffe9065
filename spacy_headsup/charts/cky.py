"""The best binary tree for span scores. It is plain numpy, so nothing has to be compiled."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float, Int

from ..trees import Span

Chart = Float[np.ndarray, "words+1 words+1"]

# Scores this close are a tie, so that rounding does not choose the split.
TIE = 1e-6


def best_tree(scores: Chart) -> list[Span]:
    """Return in preorder the spans of the binary tree whose `scores[start, end]` sum highest.

    Single words are left out, and ties go to the leftmost split.
    """
    return best_trees(scores[None], [len(scores) - 1])[0]


def best_trees(
    scores: Float[np.ndarray, "batch words+1 words+1"], lengths: Sequence[int]
) -> list[list[Span]]:
    """Do the same for a batch of charts. The padding may hold any finite numbers."""
    return list(map(_read_spans, _best_splits(scores), lengths))


def _best_splits(
    scores: Float[np.ndarray, "batch words+1 words+1"],
) -> Int[np.ndarray, "batch starts widths"]:
    """Return for each span how many words its left half has beyond the first."""
    words = scores.shape[1] - 1
    # A span's best total is kept twice, so that all left halves are a slice, and all right ones.
    by_start, by_end = np.zeros((2, *scores.shape))
    splits = np.zeros(scores.shape, np.intp)
    for width in range(2, words + 1):
        count = words - width + 1
        totals = by_start[:, :count, 1:width] + by_end[:, width:, count:words]
        top = totals.max(axis=2)
        splits[:, :count, width] = (totals >= top[..., None] - TIE).argmax(axis=2)
        top += scores.diagonal(width, 1, 2)
        by_start[:, :count, width] = by_end[:, width:, count - 1] = top
    return splits


def _read_spans(splits: Int[np.ndarray, "starts widths"], words: int) -> list[Span]:
    spans, pending = [], [(0, words)] * (words > 1)
    while pending:
        spans.append(span := pending.pop())
        start, end = span
        split = start + 1 + splits.item(start, end - start)
        if end - split > 1:
            pending.append((split, end))
        if split - start > 1:
            pending.append((start, split))
    return spans


def uncrossed_best(
    charts: Int[np.ndarray, " spans"],
    starts: Int[np.ndarray, " spans"],
    ends: Int[np.ndarray, " spans"],
    gains: Float[np.ndarray, " spans"],
) -> Bool[np.ndarray, " spans"]:
    """Mark the spans, of which none cross in one chart, whose positive gains sum highest.

    Few spans cross any other. CKY runs on those alone, and only over the gaps where they end.
    """
    gaps = ends.max(initial=0) + 1
    firsts, afters = charts * gaps + starts, charts * gaps + ends
    top = afters.max(initial=0)
    is_kept = ~(_is_overrun(firsts, afters) | _is_overrun(top - afters, top - firsts))
    if is_kept.all():
        return is_kept
    [crossed] = np.nonzero(~is_kept)
    edges, places = np.unique([firsts[crossed], afters[crossed]], return_inverse=True)
    _, offsets, counts = np.unique(edges // gaps, return_index=True, return_counts=True)
    rows = np.searchsorted(offsets, places[0], "right") - 1
    cells = rows, *(places - offsets[rows])
    scores = np.zeros((len(counts), counts.max(), counts.max()))
    scores[cells] = gains[crossed]
    is_chosen = np.zeros(scores.shape, bool)
    for row, tree in zip(is_chosen, best_trees(scores, (counts - 1).tolist()), strict=True):
        row[tuple(zip(*tree, strict=True))] = True
    is_kept[crossed] = is_chosen[cells]
    return is_kept


def _is_overrun(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Tell for each span whether another starts inside it and ends after it."""
    reach = np.zeros(ends.max(initial=0) + 1, np.intp)
    np.maximum.at(reach, starts, ends)
    inside = np.maximum.reduceat(reach, np.column_stack([starts + 1, ends]).ravel())[::2]
    return (inside > ends) & (ends - starts > 1)
