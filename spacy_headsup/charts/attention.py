"""Each attention head's four trees and eight ranking scores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from .attention_kernels import fill_charts
from .lanes import LANES

DISTANCES = ("jsd", "hellinger")
SPAN_SCORES = ("pair", "characteristic")
TREE_KINDS = tuple(f"{distance}/{score}" for distance in DISTANCES for score in SPAN_SCORES)
RANKING_KINDS = tuple(f"{kind}/{cross}" for kind in TREE_KINDS for cross in SPAN_SCORES)


@dataclass(frozen=True)
class AttentionCharts:
    """What the charts give for one sentence."""

    # A tree of each of TREE_KINDS, as the height of the node that splits at each gap.
    heights: Int[np.ndarray, "heads 4 gaps"]
    # Those trees' costs (Eq. 1 and 2).
    costs: Float[np.ndarray, "heads 4"]
    # Both DISTANCES between neighbouring words, for the top-down parser.
    gap_distances: Float[np.ndarray, "heads 2 gaps"]
    # Eq. 6 and 7 for each of RANKING_KINDS. Zero unless ranking was asked for.
    ranking_scores: Float[np.ndarray, "heads 8"]

    @classmethod
    def zeros(cls, heads: int, words: int) -> "AttentionCharts":
        gaps = max(words - 1, 0)
        return cls(
            heights=np.zeros((heads, len(TREE_KINDS), gaps), np.int16),
            costs=np.zeros((heads, len(TREE_KINDS)), np.float32),
            gap_distances=np.zeros((heads, len(DISTANCES), gaps), np.float32),
            ranking_scores=np.zeros((heads, len(RANKING_KINDS)), np.float32),
        )

    @property
    def trees(self) -> Int[np.ndarray, "trees gaps"]:
        heads, kinds, gaps = self.heights.shape
        return self.heights.reshape(heads * kinds, gaps)


def attention_charts(
    sentences: Sequence[Float[np.ndarray, "heads words words"]],
    *,
    rank: bool = False,
    threads: int = 1,
) -> list[AttentionCharts]:
    """Run the charts on each sentence's attention. Rows are normalised here."""
    results = [AttentionCharts.zeros(*attention.shape[:2]) for attention in sentences]
    jobs = []
    for attention, out in zip(sentences, results, strict=True):
        heads, words, _ = attention.shape
        if words < 2 or not heads:
            continue
        packed = np.ascontiguousarray(attention, dtype=np.float32)
        outputs = out.heights, out.costs, out.gap_distances, out.ranking_scores
        share = -(-heads // (LANES * threads)) * LANES
        jobs += [
            (packed, first, min(first + share, heads), *outputs, rank)
            for first in range(0, heads, share)
        ]
    # Threads of our own, not numba's: its pool does not survive the fork of `n_process`.
    with ThreadPoolExecutor(threads) as pool:
        list((pool.map if threads > 1 else map)(lambda job: fill_charts(*job), jobs))
    return results
