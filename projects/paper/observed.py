"""A corpus as one encoder sees it. The encoder reads each sentence once, for all of the tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from corpora import Corpus

from spacy_headsup.attention.encoder import Encoder
from spacy_headsup.attention.observations import Decoder, Observation, assemble_trees
from spacy_headsup.attention.store import observe_all_heads
from spacy_headsup.evaluation import Scores, score_trees
from spacy_headsup.pipeline.settings import default_encoder
from spacy_headsup.refine.counts import CueCounts
from spacy_headsup.refine.learned import Learned
from spacy_headsup.training import default_device
from spacy_headsup.trees import GoldTree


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

    def counts(self, gold: Sequence[GoldTree]) -> CueCounts:
        """Return the shipped counts or, where there are none, counts on these trees' words."""
        return self.shipped.cues or CueCounts.count(tree.sentence for tree in gold)

    def all_heads(
        self, gold: Sequence[GoldTree], layers: Sequence[int] = (), rank: bool = False
    ) -> list[Observation]:
        return observe_all_heads(
            self.encoder,
            [tree.sentence for tree in gold],
            layers=layers,
            rank=rank,
            store=self.store,
            progress=f"{self.corpus.name}, {self.encoder.name}",
        )

    def with_best_heads(
        self, gold: Sequence[GoldTree], layers: Sequence[int] = ()
    ) -> list[Observation]:
        """Return what the default parser sees: the shipped ranking's top heads."""
        assert self.shipped.ranking is not None
        heads = self.shipped.ranking.best()
        return [seen.with_heads(heads) for seen in self.all_heads(gold, layers)]


def score(gold: Sequence[GoldTree], observations: Iterable[Observation], decode: Decoder) -> Scores:
    return score_trees(assemble_trees([tree.sentence for tree in gold], observations, decode), gold)
