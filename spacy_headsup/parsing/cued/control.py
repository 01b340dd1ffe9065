"""The no-attention control: what the cues achieve with no encoder at all."""

from collections.abc import Iterable, Sequence

import torch

from ...charts.heads import HeadCharts
from ...encoders.observations import Observation, assemble_trees
from ...encoders.pieces import cut_into_pieces
from ...trees import Sentence, Tree
from ..decoding import best_nodes
from .counts import CueCounts
from .cues import cue_scores


def control_trees(
    sentences: Sequence[Sentence], counts: CueCounts | None, text: Iterable[Sentence] = ()
) -> list[Tree]:
    """Parse with these counts or, without any, with counts made on `text`."""
    cues = counts or CueCounts.count(text)
    blind = (
        Observation(p, HeadCharts.zeros(0, 0), torch.empty(0)) for p in cut_into_pieces(sentences)
    )
    return assemble_trees(sentences, blind, lambda seen: best_nodes(cue_scores(seen, cues)))
