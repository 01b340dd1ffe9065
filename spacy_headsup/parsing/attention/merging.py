"""From many heads' trees to one."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Int

from ...charts.cky import Chart
from ...charts.gaps import span_votes, tree_from_distances
from ...trees import Node, Span


def merge_trees(heights: Int[np.ndarray, "trees gaps"], whole: Iterable[Span] = ()) -> list[Node]:
    """Average the syntactic distances and split top-down. Confidence is the share of votes."""
    votes = span_votes(heights)
    distances = heights.sum(axis=0, dtype=np.int64)
    for start, end in whole:
        distances[start : end - 1] -= heights.size  # Now below every gap outside the span.
    spans = tree_from_distances(distances)
    return [Node(start, end, confidence=float(votes[start, end])) for start, end in spans]


def merged_chart(heights: Int[np.ndarray, "trees gaps"], whole: Iterable[Span]) -> Chart:
    """Return the votes of the merged tree's spans, and rule out all other spans."""
    chart = np.full(2 * [heights.shape[1] + 2], -1.0)
    for node in merge_trees(heights, whole):
        chart[node.span] = node.confidence
    return chart
