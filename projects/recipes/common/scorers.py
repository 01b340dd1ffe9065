"""An encoder, and the scorers that are trained on it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import SCORER_LAYERS, ScorerDesign, ScorerModel
from spacy_headsup.parsing.cued.method import Cued
from spacy_headsup.parsing.method import Setup
from spacy_headsup.parsing.refined.scorer import SpanScorer
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training import self_training
from spacy_headsup.training.examples import Example
from spacy_headsup.training.losses import scorer_loss
from spacy_headsup.training.observations import Observation, observe_all_heads
from spacy_headsup.training.spans import span_settings, train_spans
from spacy_headsup.trees import Sentence, Span

Taught = tuple[Observation, Sequence[Span]]

# The chart costs the fourth power of the length, and the longest sentences have the worst trees.
_MOST_WORDS = 60


class Student:
    def __init__(self, language: str, store: Path) -> None:
        self.encoder, self.store = Encoder.load(default_encoder(language)), store
        self.identity = self.encoder.identity
        self.layers = self.identity.layers_like(*SCORER_LAYERS)
        cued = Cued(Setup("en", "dynamic", Learned(), lambda: self.encoder))
        self.heads, self.english_counts = cued.attention.ranking.best(), cued.control.counts

    def observe(self, sentences: Sequence[Sentence]) -> list[Observation]:
        seen = observe_all_heads(
            self.encoder, sentences, layers=self.layers, store=self.store, progress="Encoding"
        )
        return [observation for observation in seen if len(observation.sentence.words) > 1]

    def trained(self, taught: Sequence[Taught], epochs: int, seed: int) -> ScorerModel:
        kept = (pair for pair in taught if len(pair[1]) < _MOST_WORDS)
        examples = [Example.bracketed(seen.encoded, tree) for seen, tree in kept]
        design = ScorerDesign(self.identity, self.layers, {"raw_sentences": len(examples)})
        scorer, settings = SpanScorer.new(design, seed), span_settings(epochs, 32, 2e-3, seed)
        train_spans(scorer, examples, scorer_loss, settings, progress="Scorer")
        return scorer.stored()


def key(seen: Observation) -> tuple[str, ...]:
    return tuple(word.lower() for word in seen.sentence.words)


def probabilities(scorer: ScorerModel, seen: Sequence[Observation]) -> list:
    return self_training.probabilities(scorer, [observed.encoded for observed in seen])


def stage(folder: Path, name: str, make: Callable[[], ScorerModel]) -> ScorerModel:
    """Return the scorer that an earlier run saved under this name, or else make and save it."""
    if not (file := folder / f"{name}.safetensors").exists():
        make().save(file)
    return ScorerModel.load(file)
