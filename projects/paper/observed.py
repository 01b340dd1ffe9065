"""A corpus as one encoder sees it. The encoder reads each sentence once, for all of the tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from corpora import Corpus

from spacy_headsup.encoders.cache import observe_all_heads
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.observations import Decoder, Observation, assemble_trees
from spacy_headsup.evaluation import Scores, score_trees
from spacy_headsup.modelling.training import default_device
from spacy_headsup.parsing.cued.counts import CueCounts
from spacy_headsup.parsing.learned import Learned
from spacy_headsup.pipeline.settings import default_encoder
from spacy_headsup.trees import GoldTree, Sentence


@lru_cache(maxsize=1)
def load_encoder(name: str) -> Encoder:
    return Encoder.load(name, device=default_device())


@dataclass
class Observed:
    corpus: Corpus
    store: Path
    encoder_name: str = ""

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.encoder_name or default_encoder(self.corpus.language))

    @cached_property
    def shipped(self) -> Learned:
        return Learned().with_shipped(self.encoder.identity, self.corpus.language, "refined")

    def counts(self, sentences: Iterable[Sentence]) -> CueCounts:
        """Return the shipped counts or, where there are none, counts on these sentences."""
        return self.shipped.cues or CueCounts.count(sentences)

    def all_heads(
        self, sentences: Sequence[Sentence], layers: Sequence[int] = (), rank: bool = False
    ) -> list[Observation]:
        return observe_all_heads(
            self.encoder,
            sentences,
            layers=layers,
            rank=rank,
            store=self.store,
            progress=f"{self.corpus.name}, {self.encoder.name}",
        )

    def with_best_heads(self, gold: Sequence[GoldTree]) -> list[Observation]:
        """Return what the default parser sees: the shipped ranking's top heads."""
        assert self.shipped.ranking is not None
        heads = self.shipped.ranking.best()
        return [seen.with_heads(heads) for seen in self.all_heads(sentences_of(gold))]


def sentences_of(gold: Iterable[GoldTree]) -> list[Sentence]:
    return [tree.sentence for tree in gold]


def score(gold: Sequence[GoldTree], observations: Iterable[Observation], decode: Decoder) -> Scores:
    return score_trees(assemble_trees(sentences_of(gold), observations, decode), gold)
