"""Trees from the distances between neighbouring words."""

import numpy as np
from jaxtyping import Float, Int

from ..trees import Span
from .compiling import kernel


def tree_from_distances(distances: Float[np.ndarray, " gaps"]) -> list[Span]:
    """Return in preorder the spans made by splitting at the largest gap, leftmost on ties."""
    spans = gap_spans(np.ascontiguousarray(distances, dtype=np.float64)).tolist()
    return sorted(((start, end) for start, end in spans), key=lambda span: (span[0], -span[1]))


def span_votes(heights: Int[np.ndarray, "trees gaps"]) -> Float[np.ndarray, "gaps+2 gaps+2"]:
    """Return the share of the trees that hold each span, as `votes[start, end]`."""
    return _count_spans(heights.astype(np.float64)) / len(heights)


@kernel()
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


@kernel()
def _count_spans(heights: np.ndarray) -> np.ndarray:
    counts = np.zeros((heights.shape[1] + 2, heights.shape[1] + 2))
    for tree in range(len(heights)):
        spans = gap_spans(heights[tree])
        for gap in range(len(spans)):
            counts[spans[gap, 0], spans[gap, 1]] += 1
    return counts
