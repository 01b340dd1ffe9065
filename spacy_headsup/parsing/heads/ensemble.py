"""The paper's parser: rank the heads, then merge the best heads' trees."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Int

from ...charts.cky import span_votes, tree_from_distances
from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...trees import Node, Span
from .ranking import HeadRanking


def rank_heads(observations: Iterable[Observation], encoder: EncoderIdentity) -> HeadRanking:
    """Rank on observations of all heads, made with `rank=True`."""
    scores = (seen.charts.ranking_scores for seen in observations if len(seen.sentence.words) > 1)
    return HeadRanking.from_scores(scores, encoder)


def merge_trees(heights: Int[np.ndarray, "trees gaps"], whole: Iterable[Span] = ()) -> list[Node]:
    """Average the syntactic distances and split top-down. Confidence is the share of votes."""
    votes = span_votes(heights)
    distances = heights.sum(axis=0, dtype=np.int64)
    for start, end in whole:
        distances[start : end - 1] -= heights.size  # Now below every gap outside the span.
    spans = tree_from_distances(distances)
    return [Node(start, end, confidence=float(votes[start, end])) for start, end in spans]
