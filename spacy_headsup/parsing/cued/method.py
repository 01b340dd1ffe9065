"""The cues with attention: the best heads' trees, and the links between words."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import torch

from ...charts.heads import head_charts
from ...cues.scores import cue_scores
from ...encoders.observations import Attention, linking_heads
from ...encoders.pieces import Encoded
from ...errors import HeadsupWarning
from ...trees import Node, Sentence, Span
from ..decoding import best_nodes
from ..heads.method import Heads
from ..learned import Learned
from ..method import Method, Needs, Output, Setup
from ..options import FitOptions
from .control import Control

FIT_ADVICE = "Call parser.fit(texts), or run `headsup fit`, with a thousand or more raw sentences."


class Cued(Method):
    name, reads, parts = "cued", Output.attentions, (*Heads.parts, *Control.parts)

    def __init__(self, setup: Setup) -> None:
        self.heads, self.control = Heads(setup), Control(setup)
        self.learned = self.heads.learned.plus(*self.control.learned)
        self.is_ready, self.wants_counts = self.heads.is_ready, self.control.wants_counts

    def prepare(self) -> Needs:
        best, linking = self.heads.prepare().heads, linking_heads(self.heads.encoder.identity)
        if self.wants_counts:
            lack = (
                "No cues have been counted for this language, so the trees are worse than need be."
            )
            warnings.warn(f"{lack} {FIT_ADVICE}", HeadsupWarning, stacklevel=2)
        read = sorted({*best, *linking})
        self._charted, self._linked = np.searchsorted(read, best), np.searchsorted(read, linking)
        return Needs(heads=read)

    def parse(self, batch: Sequence[Encoded], whole: Sequence[Sequence[Span]]) -> list[list[Node]]:
        charted = [item.attention[self._charted] for item in batch]
        scores = []
        for item, charts in zip(
            batch, head_charts(charted, threads=torch.get_num_threads()), strict=True
        ):
            attention = Attention(charts.trees, item.attention[self._linked].mean(axis=0))
            scores.append(cue_scores(item.piece.sentence, self.control.counts, attention))
        return list(map(best_nodes, scores, whole))

    def fit(self, text: Iterable[Sentence], options: FitOptions) -> Learned:
        sample = options.sample(text)
        return Learned(self.heads.ranked(sample, options), self.control.counted(sample, options))
