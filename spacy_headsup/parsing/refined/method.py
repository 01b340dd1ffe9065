"""The span scorer as a method: which scorer serves, and how it is fitted and taught."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import accumulate

from ...encoders.cache import observe_all_heads
from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...encoders.pieces import Encoded
from ...errors import ConfigError, HeadsupWarning, NotFittedError
from ...trees import Sentence, Span
from ..cued.method import Cued
from ..heads.ranking import rank_heads
from ..labels.choice import labeller_within, shipped_labeller
from ..labels.decoding import labelled_trees
from ..labels.given import Given
from ..labels.learning import Lesson
from ..labels.network import Labeller
from ..learned import ANY_LANGUAGE, Learned, shipped
from ..method import Method, Needs, Output, Parse, Setup
from ..options import EFFORTS, FEWEST_SENTENCES, FitOptions
from .scorer import SpanScorer, default_layers
from .self_training import SelfTraining

_LEARN = "parser.learn(trees) or `headsup fit --trees`"


class Refined(Method):
    name, reads, parts = "refined", Output.hidden_states, (*Cued.parts, SpanScorer, Labeller)
    can_label = True

    def __init__(self, setup: Setup) -> None:
        self.cued, self.encoder, self.k = Cued(setup), setup.encoder(), setup.k
        identity, folders = self.encoder.identity, (setup.language, ANY_LANGUAGE)
        scorers = [own for name in folders for own in shipped(SpanScorer, f"{name}/*.safetensors")]
        self._shipped = next((own for own in scorers if identity.descends_from(own.encoder)), None)
        self.scorer = setup.learned.get(SpanScorer) or self._shipped
        self.learned, self.is_ready = self.cued.learned.plus(self.scorer), self.scorer is not None
        self._direction = setup.direction

        self._language, self._wants_labels = setup.language, setup.labels
        self.labeller = self._labeller(setup.learned.get(Labeller))
        self._scores_spans = self.labeller is None or self._is_followed_by(self.labeller)
        if not self._scores_spans:
            self.is_ready = True

    def _labeller(self, stored: Labeller | None) -> Labeller | None:
        """What `learn` has taught is always used, and a shipped labeller only on request."""
        if stored and stored.design.is_taught:
            return stored
        if self.scorer and (earlier := labeller_within(self.scorer)):
            return earlier
        if not self._wants_labels:
            return None
        labeller = stored or shipped_labeller(self._language, self.encoder.identity)
        self.learned = self.learned.plus(labeller)
        return labeller

    def _is_followed_by(self, labeller: Labeller) -> bool:
        """Where there is no scorer, the labeller finds its own brackets."""
        if self.scorer is None:
            return False
        has_users_brackets = self.scorer.is_taught and not labeller.design.is_taught
        return labeller.design.follows_scorer or has_users_brackets

    def prepare(self) -> Needs:
        if self._wants_labels and self.labeller is None:
            raise NotFittedError(
                f"No labeller ships for {self.encoder.name} in this language. Use the default "
                f"encoder, or train one with {_LEARN}, or turn labels off."
            )
        layers = set(self._prepare_scorer() if self._scores_spans else ())
        if self.labeller is not None:
            self.encoder.identity.check(self.labeller.design.encoder, "labeller", _LEARN)
            layers.update(self.labeller.design.layers)
        self._layers = sorted(layers)
        return Needs(layers=self._layers)

    def _prepare_scorer(self) -> Sequence[int]:
        if self.scorer is None:
            raise NotFittedError(
                f"No span scorer ships for {self.encoder.name} in this language. Train one on raw "
                'text with parser.fit(texts) or `headsup fit TEXT --output DIR`, or use "auto".'
            )
        self.encoder.identity.check(self.scorer.encoder, "span scorer")
        if self._direction and self._shipped and self.scorer is self._shipped:
            warnings.warn(
                "The shipped scorer serves every word order, so `direction` changes nothing here. "
                'It steers `fit` and the method "cued".',
                HeadsupWarning,
                stacklevel=2,
            )
        return self.scorer.layers

    def parse(self, batch: Sequence[Encoded], whole: Sequence[Sequence[Span]]) -> Sequence[Parse]:
        def reading(layers: Sequence[int]) -> list[Encoded]:
            return [item.with_layers(self._layers, layers) for item in batch]

        brackets = None
        if self.scorer is not None and self._scores_spans:
            brackets = self.scorer.decode(reading(self.scorer.layers), whole)
        if self.labeller is None:
            return brackets or []
        return labelled_trees(self.labeller, reading(self.labeller.design.layers), whole, brackets)

    def fit(self, text: Iterable[Sentence], options: FitOptions) -> Learned:
        """Start from the shipped scorer, so that each fit is a fresh one. A taught one stays."""
        sample, identity = options.sample(text), self.encoder.identity
        counts, ranking = self.cued.control.counted(sample, options), self.cued.heads.ranking
        start = self._shipped
        layers = start.layers if start else default_layers(identity)
        cached = _within_cache(sample, identity, len(layers), options.cache_mb)

        def observed(part: Sequence[Sentence], rank: bool) -> list[Observation]:
            bar, store = options.bar("Ranking heads" if rank else "Encoding"), options.checkpoints
            return observe_all_heads(
                self.encoder, part, layers=layers, rank=rank, store=store, progress=bar
            )

        if ranking is None or options.rerank:
            ranked = cached[: options.max_sentences]
            seen, cached = observed(ranked, rank=True), cached[len(ranked) :]
            ranking = rank_heads(seen, identity)
        else:
            identity.check_architecture(ranking.encoder, "ranking")
            seen = []
        if self.scorer and self.scorer.is_taught:
            return Learned(ranking, counts)
        heads = ranking.best(self.k)
        seen += observed(cached, rank=False)
        directed = self.cued.control.directed(counts)
        training = SelfTraining.on(seen, directed, heads, identity, start, options.progress)
        del seen  # The heads' trees and the links are no longer needed.
        # A shipped scorer is a better teacher than the grammars, which would pull it down.
        plan = EFFORTS["quick" if start else options.effort]
        return Learned(ranking, counts, training.run(plan, options.seed))

    @property
    def taught_labeller(self) -> Labeller | None:
        return self.labeller if self.labeller and self.labeller.design.is_taught else None

    def learn(self, given: Sequence[Given], options: FitOptions) -> Learned:
        """Go on from what has been taught so far, or else from what ships."""
        identity = self.encoder.identity
        if self.scorer is not None:
            identity.check_architecture(self.scorer.encoder, "span scorer")
        labeller = self.taught_labeller or shipped_labeller(self._language, identity)
        lesson = Lesson(self.encoder, given, self.scorer, labeller, options)
        return self.cued.learned.plus(*lesson.learn())


def cache_bytes(sentence: Sentence, encoder: EncoderIdentity, layers: int) -> int:
    """Return what self-training holds for a sentence: states, heads' trees, links and charts."""
    tokens, words = len(sentence), len(sentence.word_positions)
    states, heads = 2 * tokens * layers * encoder.width, (16 * words + 48) * encoder.heads
    return states + heads + 28 * (words + 1) * min(words + 1, 101) + 8000


def _within_cache(
    sample: Sequence[Sentence], encoder: EncoderIdentity, layers: int, cache_mb: int
) -> Sequence[Sentence]:
    totals = accumulate(cache_bytes(sentence, encoder, layers) for sentence in sample)
    count = sum(total <= cache_mb * 2**20 for total in totals)
    if count < FEWEST_SENTENCES:
        raise ConfigError(f"A cache of {cache_mb} MB holds too few sentences. Raise cache_mb.")
    return sample[:count]
