"""Binary trees in which every phrase has a head word (Eisner and Satta 1999).

Of a node's two halves, one gives it its head, and the other's head depends on that word. A tree's
log-odds are the sum of its spans' scores and its dependencies'.
"""

import numpy as np
from jaxtyping import Float

from .compiling import kernel

# The chart holds probabilities, not their logarithms, so a dependency's score must be within this.
ARC_LIMIT = 10.0


def headed_marginals(
    spans: Float[np.ndarray, "words+1 words+1"], arcs: Float[np.ndarray, "dependents heads"]
) -> tuple[Float[np.ndarray, "words+1 words+1"], Float[np.ndarray, "dependents heads"], float]:
    """Return each span's probability, each dependency's, and the log of the sum over all trees.

    Single words are in every tree: their scores are not read, and they are given 0.
    """
    scores = np.ascontiguousarray(spans, dtype=np.float64)
    weights = np.exp(np.ascontiguousarray(arcs, dtype=np.float64))
    shares, inside = _inside(scores, weights)
    return *_outside(scores, weights, shares, inside), inside[0, -1]


@kernel(fastmath=True)
def _inside(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `shares[start, end, word]`, and each span's log sum over its subtrees.

    For a word in the span, the share is its chance of being the head. For one outside, it is the
    expected weight of the head's dependency on that word. So a split multiplies two rows.
    """
    words = len(weights)
    shares, inside = np.zeros((words + 1, words + 1, words)), np.zeros(scores.shape)
    for width in range(1, words + 1):
        for start in range(words - width + 1):
            end = start + width
            row = shares[start, end]
            if width == 1:
                row[start] = 1.0
            else:
                top = inside[start + 1, end]
                for split in range(start + 2, end):
                    top = max(top, inside[start, split] + inside[split, end])
                for split in range(start + 1, end):
                    scale = np.exp(inside[start, split] + inside[split, end] - top)
                    for head in range(start, end):
                        row[head] += scale * shares[start, split, head] * shares[split, end, head]
                total = 0.0
                for head in range(start, end):
                    total += row[head]
                for head in range(start, end):
                    row[head] /= total
                inside[start, end] = top + np.log(total) + scores[start, end]
            for head in range(start, end):
                share = row[head]
                for first, after in ((0, start), (end, words)):
                    for other in range(first, after):
                        row[other] += share * weights[head, other]
    return shares, inside


@kernel(fastmath=True)
def _outside(
    scores: np.ndarray, weights: np.ndarray, shares: np.ndarray, inside: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Go back through `_inside`. A slope times its share is a probability."""
    words = len(weights)
    slopes, spans, arcs = np.zeros(shares.shape), np.zeros(scores.shape), np.zeros(weights.shape)
    for head in range(words):
        slopes[0, words, head] = 1.0
    for width in range(words, 0, -1):
        for start in range(words - width + 1):
            end = start + width
            row, slope = shares[start, end], slopes[start, end]
            for head in range(start, end):
                share, total = row[head], 0.0
                for first, after in ((0, start), (end, words)):
                    for other in range(first, after):
                        passed = slope[other] * weights[head, other]
                        total += passed
                        arcs[head, other] += passed * share
                slope[head] += total
                spans[start, end] += slope[head] * share * (width > 1)
            for split in range(start + 1, end):
                halves = inside[start, split] + inside[split, end]
                scale = np.exp(halves + scores[start, end] - inside[start, end])
                for head in range(start, end):
                    slopes[start, split, head] += scale * slope[head] * shares[split, end, head]
                    slopes[split, end, head] += scale * slope[head] * shares[start, split, head]
    return spans, arcs
