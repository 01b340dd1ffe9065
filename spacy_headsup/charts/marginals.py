"""Span probabilities when a tree's probability grows with the sum of its spans' scores."""

import numpy as np

from .cky import Chart
from .compiling import kernel


def span_marginals(scores: Chart) -> tuple[Chart, float]:
    """Return each span's probability, and the log of the sum over all binary trees.

    Single words are in every tree: their scores are not read, and they are given 0.
    """
    return _inside_outside(np.ascontiguousarray(scores, dtype=np.float64))


@kernel()
def _inside_outside(scores: np.ndarray) -> tuple[np.ndarray, float]:
    words = len(scores) - 1
    inside = np.zeros(scores.shape)
    for width in range(2, words + 1):
        for start in range(words - width + 1):
            end = start + width
            top, total = -np.inf, 0.0
            for split in range(start + 1, end):
                top = max(top, inside[start, split] + inside[split, end])
            for split in range(start + 1, end):
                total += np.exp(inside[start, split] + inside[split, end] - top)
            inside[start, end] = top + np.log(total) + scores[start, end]

    marginals = np.zeros(scores.shape)
    marginals[0, words] = 1.0
    for width in range(words, 1, -1):
        for start in range(words - width + 1):
            end = start + width
            all_splits = inside[start, end] - scores[start, end]
            for split in range(start + 1, end):
                share = np.exp(inside[start, split] + inside[split, end] - all_splits)
                marginals[start, split] += share * marginals[start, end]
                marginals[split, end] += share * marginals[start, end]
    for word in range(words):
        marginals[word, word + 1] = 0.0
    return marginals, inside[0, words]
