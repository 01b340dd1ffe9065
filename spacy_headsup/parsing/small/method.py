"""The small model as a method: which one serves."""

from collections.abc import Sequence

from ...encoders.pieces import Encoded
from ...errors import NotFittedError
from ...models.learned import Learned
from ...models.networks import SmallModel
from ...models.shipped import no_small_model, serves, shipped_small
from ..decoding import Scores, Whole
from ..method import Method, Needs, Setup


class Small(Method):
    name, reads, parts = "small", None, (SmallModel,)
    can_label = True

    def __init__(self, setup: Setup) -> None:
        """What `distil` has made is always used, with labels if its teacher gave them."""
        stored, self._setup = setup.learned.get(SmallModel), setup
        if stored and not (stored.design.is_distilled or stored.has_labels == setup.labels):
            stored = None
        if stored is None or not serves(stored, setup.language):
            stored = shipped_small(setup.language, setup.labels)
        self.model, self.languages = stored, stored.design.languages if stored else ()
        self.labelling = stored.design if stored and stored.has_labels else None
        self.learned, self.is_ready = Learned(self.model), self.model is not None

    def prepare(self) -> Needs:
        from .reader import reader_of

        if self.model is None:
            raise no_small_model(self._setup.language)
        if self._setup.labels and not self.model.has_labels:
            raise NotFittedError(
                "This small model learnt from trees without labels. Turn labels off, or distil "
                "again from a parser that has them on."
            )
        self._reader = reader_of(self.model)
        return Needs()

    def scores(self, batch: Sequence[Encoded], whole: Whole) -> Scores:
        return self._reader.scores(batch)
