"""The paper's parser: rank the heads, then merge the best heads' trees."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from jaxtyping import Int

from ...charts.gaps import span_votes, tree_from_distances
from ...charts.heads import head_charts
from ...encoders.observations import observe
from ...encoders.pieces import Encoded
from ...errors import NotFittedError
from ...trees import Node, Sentence, Span
from ..learned import Learned, shipped
from ..method import Method, Needs, Output, Setup
from ..options import FitOptions
from .ranking import HeadRanking, rank_heads


class Heads(Method):
    name, reads, parts = "heads", Output.attentions, (HeadRanking,)

    def __init__(self, setup: Setup) -> None:
        self.encoder, self.k = setup.encoder(), setup.k
        rankings = shipped(HeadRanking, "rankings/*.json")
        suited = (own for own in rankings if self.encoder.identity.descends_from(own.encoder))
        self.ranking = setup.learned.get(HeadRanking) or next(suited, None)
        self.learned, self.is_ready = Learned(self.ranking), self.ranking is not None

    def prepare(self) -> Needs:
        if self.ranking is None:
            raise NotFittedError(
                f"The heads of {self.encoder.name} have no ranking yet. Make one from raw text "
                f"with parser.fit(texts), or with `headsup rank TEXT --encoder {self.encoder.name} "
                "--output ranking.json` and then `--ranking ranking.json`."
            )
        self.encoder.identity.check(self.ranking.encoder, "ranking")
        return Needs(heads=sorted(self.ranking.best(self.k)))

    def parse(self, batch: Sequence[Encoded], whole: Sequence[Sequence[Span]]) -> list[list[Node]]:
        charts = head_charts([item.attention for item in batch], threads=torch.get_num_threads())
        return [merge_trees(own.trees, spans) for own, spans in zip(charts, whole, strict=True)]

    def fit(self, text: Iterable[Sentence], options: FitOptions) -> Learned:
        return Learned(self.ranked(options.sample(text), options))

    def ranked(self, sample: Sequence[Sentence], options: FitOptions) -> HeadRanking:
        if self.ranking is not None and not options.rerank:
            return self.ranking
        bar = options.bar("Ranking heads")
        seen = observe(self.encoder, sample[: options.max_sentences], rank=True, progress=bar)
        return rank_heads(seen, self.encoder.identity)


def merge_trees(heights: Int[np.ndarray, "trees gaps"], whole: Iterable[Span] = ()) -> list[Node]:
    """Average the syntactic distances and split top-down. Confidence is the share of votes."""
    votes = span_votes(heights)
    distances = heights.sum(axis=0, dtype=np.int64)
    for start, end in whole:
        distances[start : end - 1] -= heights.size  # Now below every gap outside the span.
    spans = tree_from_distances(distances)
    return [Node(start, end, confidence=float(votes[start, end])) for start, end in spans]
