"""The no-attention control: what the cues achieve with no encoder at all."""

from collections.abc import Iterable, Sequence

from ...encoders.pieces import Encoded
from ...trees import Node, Sentence, Span
from ..decoding import best_nodes
from ..learned import Learned, shipped
from ..method import Method, Needs, Setup
from ..options import FitOptions
from .counts import CueCounts
from .cues import cue_scores


class Control(Method):
    name, reads, parts = "control", None, (CueCounts,)

    def __init__(self, setup: Setup) -> None:
        self._shipped = next(iter(shipped(CueCounts, f"{setup.language}/cues.json")), None)
        self.counts = setup.learned.get(CueCounts) or self._shipped
        self.learned, self.is_ready = Learned(self.counts), True
        self.wants_counts = self.counts is None

    def prepare(self) -> Needs:
        return Needs()

    def parse(self, batch: Sequence[Encoded], whole: Sequence[Sequence[Span]]) -> list[list[Node]]:
        scores = (cue_scores(item.piece.sentence, self.counts) for item in batch)
        return list(map(best_nodes, scores, whole))

    def fit(self, text: Iterable[Sentence], options: FitOptions) -> Learned:
        return Learned(self.counted(options.sample(text)))

    def counted(self, sample: Iterable[Sentence]) -> CueCounts:
        """Add to the shipped counts, not to earlier ones, so that a second fit is a fresh one."""
        return CueCounts.count(sample) + (self._shipped or CueCounts())
