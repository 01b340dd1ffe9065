"""Decoding one tree from span scores, or from the distances between neighbouring words."""

import numpy as np
from jaxtyping import Float, Int
from numba import njit

from ..trees import Span

# Scores this close are a tie, so that rounding does not choose the split.
TIE = 1e-6


def best_tree(scores: Float[np.ndarray, "words+1 words+1"]) -> list[Span]:
    """Return in preorder the spans of the binary tree whose `scores[start, end]` sum highest.

    Single words are left out, and ties go to the leftmost split.
    """
    splits = _best_splits(np.ascontiguousarray(scores, dtype=np.float64))
    return [(start, end) for start, end in _read_spans(splits).tolist()]


def tree_from_distances(distances: Float[np.ndarray, " gaps"]) -> list[Span]:
    """Return in preorder the spans made by splitting at the largest gap, leftmost on ties."""
    spans = gap_spans(np.ascontiguousarray(distances, dtype=np.float64)).tolist()
    return sorted(((start, end) for start, end in spans), key=lambda span: (span[0], -span[1]))


def span_votes(heights: Int[np.ndarray, "trees gaps"]) -> Float[np.ndarray, "gaps+2 gaps+2"]:
    """Return the share of the trees that hold each span, as `votes[start, end]`."""
    return _count_spans(heights.astype(np.float64)) / len(heights)


@njit(cache=True, nogil=True)
def gap_spans(distances: Float[np.ndarray, " gaps"]) -> Int[np.ndarray, "gaps 2"]:
    """Return the span that each gap splits: it reaches to the nearest larger gap on each side."""
    gaps = len(distances)
    spans = np.empty((gaps, 2), np.int64)
    for gap in range(gaps):
        left, right = gap, gap + 1
        while left > 0 and distances[left - 1] < distances[gap]:
            left -= 1
        while right < gaps and distances[right] <= distances[gap]:
            right += 1
        spans[gap, 0], spans[gap, 1] = left, right + 1
    return spans


@njit(cache=True, nogil=True)
def _count_spans(heights: np.ndarray) -> np.ndarray:
    counts = np.zeros((heights.shape[1] + 2, heights.shape[1] + 2))
    for tree in range(len(heights)):
        spans = gap_spans(heights[tree])
        for gap in range(len(spans)):
            counts[spans[gap, 0], spans[gap, 1]] += 1
    return counts


@njit(cache=True, nogil=True)
def _best_splits(scores: np.ndarray) -> np.ndarray:
    words = len(scores) - 1
    best = np.zeros(scores.shape)
    splits = np.zeros(scores.shape, np.int64)
    for width in range(2, words + 1):
        for start in range(words - width + 1):
            end = start + width
            top, chosen = -np.inf, start + 1
            for split in range(start + 1, end):
                total = best[start, split] + best[split, end]
                if total > top + TIE:
                    top, chosen = total, split
            best[start, end], splits[start, end] = top + scores[start, end], chosen
    return splits


@njit(cache=True, nogil=True)
def _read_spans(splits: np.ndarray) -> np.ndarray:
    words = len(splits) - 1
    spans = np.empty((max(words - 1, 0), 2), np.int64)
    if words > 1:
        spans[0, 0], spans[0, 1] = 0, words
    for index in range(words - 1):
        start, end = spans[index, 0], spans[index, 1]
        split = splits[start, end]
        # In preorder, the right child comes after the split - start - 1 nodes of the left one.
        if split - start > 1:
            spans[index + 1, 0], spans[index + 1, 1] = start, split
        if end - split > 1:
            spans[index + split - start, 0], spans[index + split - start, 1] = split, end
    return spans
