"""Ranking attention heads on raw text, and choosing how many to keep."""

import math
from collections.abc import Iterable

import numpy as np
from jaxtyping import Float

from ..errors import TooLittleTextError
from ..models.identity import EncoderIdentity
from ..models.ranking import AttentionRanking
from .observations import Observation

PAPER_FIXED_K = 30


def choose_k(scores: Float[np.ndarray, " heads"], *, smoothing: int = 3) -> int:
    """Return how many heads to keep: the rank at which the sorted scores rise fastest."""
    # The steepest rise is always at an end of the curve, so only the middle is searched. The
    # paper starts at 30; an encoder with under 72 heads starts at the same share, 30 of 144.
    heads = len(scores)
    highest = max(3 * heads // 4, 1)
    lowest = PAPER_FIXED_K if heads >= 72 else min(math.ceil(heads * 30 / 144), highest)
    ordered = np.sort(scores)

    def slope(rank: int) -> float:
        steps = [j for j in range(-smoothing, smoothing + 1) if j and 0 <= rank + j < heads]
        return sum((ordered[rank + j] - ordered[rank]) / j for j in steps) / max(len(steps), 1)

    return max(range(lowest, highest + 1), key=lambda k: slope(k - 1))


def ranking_by(
    per_sentence: Iterable[Float[np.ndarray, "heads kinds"]], encoder: EncoderIdentity
) -> AttentionRanking:
    """Rank heads by their mean score over the sentences and the kinds of score."""
    total, sentences = np.zeros(encoder.heads), 0
    for scores in per_sentence:
        total += scores.mean(axis=1)
        sentences += 1
    if not sentences:
        raise TooLittleTextError("Ranking heads needs sentences of two or more words.")
    order = np.argsort(total, kind="stable").tolist()
    return AttentionRanking(
        heads=tuple(divmod(head, encoder.heads_per_layer) for head in order),
        scores=tuple(round(float(total[head] / sentences), 6) for head in order),
        k=choose_k(total),
        encoder=encoder,
        made_from={"sentences": sentences},
    )


def rank_heads(observations: Iterable[Observation], encoder: EncoderIdentity) -> AttentionRanking:
    """Rank on observations that were made with `rank=True`."""
    scores = (seen.charts.ranking_scores for seen in observations if len(seen.sentence.words) > 1)
    return ranking_by(scores, encoder)
