"""The span scorer and the labeller as a method: which of them serve."""

import warnings
from collections.abc import Sequence

from ...encoders.pieces import Encoded
from ...errors import HeadsupWarning, NotFittedError
from ...models.networks import LabellerDesign, LabellerModel, ScorerModel
from ...models.shipped import shipped_for
from ..cued.method import Cued
from ..decoding import Scores, Whole
from ..method import Method, Needs, Output, Setup

_LEARN = "parser.learn(trees) or `headsup fit --trees`"


class Refined(Method):
    name, reads, parts = "refined", Output.hidden_states, (*Cued.parts, ScorerModel, LabellerModel)
    can_label = can_fit = True

    def __init__(self, setup: Setup) -> None:
        self.cued, self.encoder, self.setup = Cued(setup), setup.encoder(), setup
        self.shipped_scorer = shipped_for(ScorerModel, self.encoder.identity, setup.language)
        self.scorer = setup.learned.get(ScorerModel) or self.shipped_scorer
        # What `learn` has taught is always used, and any other labeller only on request.
        self.labeller = setup.learned.from_users_trees.get(LabellerModel)
        if setup.labels:
            self.labeller = setup.learned.get(LabellerModel) or self.shipped_labeller
        self.labelling = self.labeller.design if self.labeller else None
        self.learned = self.cued.learned.plus(self.scorer, self.labeller)
        self._scores_spans = self.labeller is None or self._is_followed_by(self.labeller.design)
        self.is_ready = self.scorer is not None or not self._scores_spans

    @property
    def shipped_labeller(self) -> LabellerModel | None:
        return shipped_for(LabellerModel, self.encoder.identity, self.setup.language)

    def _is_followed_by(self, labeller: LabellerDesign) -> bool:
        """Where there is no scorer, the labeller finds its own brackets."""
        if self.scorer is None:
            return False
        return labeller.follows_scorer or (self.scorer.design.is_taught and not labeller.is_taught)

    def prepare(self) -> Needs:
        from .labeller import Labeller
        from .scorer import SpanScorer

        if self.setup.labels and self.labeller is None:
            raise NotFittedError(
                f"No labeller ships for {self.encoder.name} in this language. Use the default "
                f"encoder, or train one with {_LEARN}, or turn labels off."
            )
        self._scorer = SpanScorer.of(self._checked_scorer()) if self._scores_spans else None
        self._labeller = None
        if self.labeller is not None:
            self.encoder.identity.check(self.labeller.design.encoder, "labeller", _LEARN)
            self._labeller = Labeller.of(self.labeller)
        designs = (network.design for network in (self._scorer, self._labeller) if network)
        return Needs(layers=sorted({layer for design in designs for layer in design.layers}))

    def _checked_scorer(self) -> ScorerModel:
        if self.scorer is None:
            raise NotFittedError(
                f"No span scorer ships for {self.encoder.name} in this language. Train one on raw "
                'text with parser.fit(texts) or `headsup fit TEXT --output DIR`, or use "auto".'
            )
        self.encoder.identity.check(self.scorer.design.encoder, "span scorer")
        if self.setup.direction and self.scorer is self.shipped_scorer:
            warnings.warn(
                "The shipped scorer serves every word order, so `direction` changes nothing here. "
                'It steers `fit` and the method "cued".',
                HeadsupWarning,
                stacklevel=2,
            )
        return self.scorer

    def scores(self, batch: Sequence[Encoded], whole: Whole) -> Scores:
        if self._labeller is None:
            assert self._scorer is not None
            return Scores.of(self._scorer.chances(batch, whole))
        brackets = self._scorer.decoder(batch, whole) if self._scorer else None
        return self._labeller.scores(batch, brackets)
