"""The cues with attention: the best heads' trees, and the links between words."""

import warnings
from collections.abc import Sequence

import numpy as np

from ...encoders.pieces import Encoded
from ...encoders.threads import thread_count
from ...errors import HeadsupWarning
from ..attention.method import AttentionMethod
from ..decoding import Scores, Whole
from ..method import Method, Needs, Output, Setup
from .control import Control

FIT_ADVICE = "Call parser.fit(texts), or run `headsup fit`, with a thousand or more raw sentences."


class Cued(Method):
    name, reads, parts = "cued", Output.attentions, (*AttentionMethod.parts, *Control.parts)
    can_fit = True

    def __init__(self, setup: Setup) -> None:
        self.attention, self.control = AttentionMethod(setup), Control(setup)
        self.learned = self.attention.learned.plus(*self.control.learned)
        self.is_ready, self.wants_counts = self.attention.is_ready, self.control.wants_counts

    def prepare(self) -> Needs:
        best, linking = (
            self.attention.prepare().heads,
            self.attention.encoder.identity.linking_heads,
        )
        if self.wants_counts:
            lack = (
                "No cues have been counted for this language, so the trees are worse than need be."
            )
            warnings.warn(f"{lack} {FIT_ADVICE}", HeadsupWarning, stacklevel=2)
        read = sorted({*best, *linking})
        self._charted, self._linked = np.searchsorted(read, best), np.searchsorted(read, linking)
        return Needs(heads=read)

    def scores(self, batch: Sequence[Encoded], whole: Whole) -> Scores:
        from ...charts.attention import attention_charts
        from ...cues.scores import Attention
        from .chances import cued_chances

        charted = [encoded.attention[self._charted] for encoded in batch]
        charts, chances = attention_charts(charted, threads=thread_count()), []
        for encoded, chart, spans in zip(batch, charts, whole, strict=True):
            attention = Attention(chart.trees, encoded.attention[self._linked].mean(axis=0))
            chances.append(
                cued_chances(encoded.piece.sentence, self.control.counts, attention, spans)
            )
        return Scores.of(chances)
