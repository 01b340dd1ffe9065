"""An encoder, and the scorers that are trained on it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from spacy_headsup.encoders.cache import observe_all_heads
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.observations import Observation
from spacy_headsup.modelling.devices import seeded
from spacy_headsup.parsing.cued.method import Cued
from spacy_headsup.parsing.learned import Learned
from spacy_headsup.parsing.method import Setup
from spacy_headsup.parsing.refined.scorer import Features, SpanScorer, default_layers
from spacy_headsup.parsing.refined.tree_loss import scorer_settings, train_on_brackets
from spacy_headsup.pipeline.settings import default_encoder
from spacy_headsup.trees import Sentence, Span

Taught = tuple[Observation, Sequence[Span]]

# The chart costs the fourth power of the length, and the longest sentences have the worst trees.
_MOST_WORDS = 60


class Student:
    def __init__(self, language: str, store: Path) -> None:
        self.encoder, self.store = Encoder.load(default_encoder(language)), store
        self.identity = self.encoder.identity
        cued = Cued(Setup("en", "dynamic", Learned(), lambda: self.encoder))
        self.heads, self.english_counts = cued.heads.ranking.best(), cued.control.counts

    def observe(self, sentences: Sequence[Sentence]) -> list[Observation]:
        layers = default_layers(self.identity)
        seen = observe_all_heads(
            self.encoder, sentences, layers=layers, store=self.store, progress="Encoding"
        )
        return [observation for observation in seen if len(observation.sentence.words) > 1]

    def trained(self, taught: Sequence[Taught], epochs: int, seed: int) -> SpanScorer:
        examples = [(Features.of(seen), tree) for seen, tree in taught if len(tree) < _MOST_WORDS]
        with seeded(seed):
            scorer = SpanScorer(self.identity, made_from={"raw_sentences": len(examples)})
        train_on_brackets(scorer, examples, scorer_settings(epochs, 32, 2e-3, seed), "Scorer")
        return scorer


def probabilities(scorer: SpanScorer, seen: Sequence[Observation]) -> list:
    return scorer.probabilities(list(map(Features.of, seen)))


def stage(folder: Path, name: str, make: Callable[[], SpanScorer]) -> SpanScorer:
    """Return the scorer that an earlier run saved under this name, or else make and save it."""
    if not (file := folder / f"{name}.safetensors").exists():
        make().save(file)
    return SpanScorer.load(file)
