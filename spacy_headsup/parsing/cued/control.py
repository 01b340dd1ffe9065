"""The no-attention control: what the cues achieve with no encoder at all."""

from collections.abc import Sequence
from dataclasses import replace

from ...encoders.pieces import Encoded
from ...models.cues import Cues
from ...models.learned import Learned
from ...models.shipped import shipped
from ..decoding import Scores, Whole
from ..method import Method, Needs, Setup


class Control(Method):
    name, reads, parts = "control", None, (Cues,)
    can_fit = True

    def __init__(self, setup: Setup) -> None:
        self.shipped = next(iter(shipped(Cues, setup.language)), None)
        counts, self.direction = setup.learned.get(Cues) or self.shipped, setup.direction
        self.learned, self.is_ready, self.wants_counts = Learned(counts), True, counts is None
        self.counts = self.directed(counts or Cues()) if counts or self.direction else None

    def directed(self, counts: Cues) -> Cues:
        """The user's direction overrules the counted one, but is not stored in its place."""
        return replace(counts, direction=self.direction or counts.direction)

    def prepare(self) -> Needs:
        return Needs()

    def scores(self, batch: Sequence[Encoded], whole: Whole) -> Scores:
        from .chances import cued_chances

        pairs = zip(batch, whole, strict=True)
        return Scores.of([cued_chances(e.piece.sentence, self.counts, None, w) for e, w in pairs])
