"""The no-attention control: what the cues achieve with no encoder at all."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...cues.counts import CueCounts
from ...cues.direction import Direction
from ...cues.scores import cue_scores
from ...encoders.pieces import Encoded
from ...trees import Node, Sentence, Span
from ..decoding import best_nodes
from ..learned import Learned, shipped
from ..method import Method, Needs, Setup
from ..options import FitOptions


class Control(Method):
    name, reads, parts = "control", None, (CueCounts,)

    def __init__(self, setup: Setup) -> None:
        self._shipped = next(iter(shipped(CueCounts, f"{setup.language}/cues.json")), None)
        counts, self._direction = setup.learned.get(CueCounts) or self._shipped, setup.direction
        self.learned, self.is_ready, self.wants_counts = Learned(counts), True, counts is None
        self.counts = self.directed(counts or CueCounts()) if counts or self._direction else None

    def directed(self, counts: CueCounts) -> CueCounts:
        """The user's direction overrules the counted one, but is not stored in its place."""
        return replace(counts, direction=self._direction or counts.direction)

    def prepare(self) -> Needs:
        return Needs()

    def parse(self, batch: Sequence[Encoded], whole: Sequence[Sequence[Span]]) -> list[list[Node]]:
        scores = (cue_scores(item.piece.sentence, self.counts) for item in batch)
        return list(map(best_nodes, scores, whole))

    def fit(self, text: Iterable[Sentence], options: FitOptions) -> Learned:
        return Learned(self.counted(options.sample(text), options))

    def counted(self, sample: Iterable[Sentence], options: FitOptions) -> CueCounts:
        """Add to the shipped counts, not to earlier ones, so that a second fit is a fresh one."""
        counts = CueCounts.count(sample) + (self._shipped or CueCounts())
        if options.progress:
            print(self._verdict(counts.direction), file=sys.stderr)
        return counts

    def _verdict(self, found: Direction) -> str:
        if self._direction:
            return f"Direction: {self._direction}, as you set it. The text looks {found}."
        reason = "as the test is unsure" if found is Direction.mixed else "by the text"
        return (
            f"Direction: {found}, {reason}. The setting `direction` (--direction) overrules that."
        )
