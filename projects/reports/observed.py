"""A corpus as one encoder sees it. The encoder reads each sentence once, for all of the tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from projects.data.corpora import Corpus
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.encoders.devices import default_device
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.evaluation import Scores, score_trees
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.ranking import AttentionRanking
from spacy_headsup.parsing.method import Setup
from spacy_headsup.parsing.parser import assemble_trees
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.observations import Observation, observe_all_heads
from spacy_headsup.trees import GoldTree, Node, Sentence, Tree

Decoder = Callable[[Observation], Sequence[Node]]


@lru_cache(maxsize=1)
def load_encoder(name: str) -> Encoder:
    take_any_gpu()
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
        return Refined(
            Setup(self.corpus.language, "dynamic", Learned(), lambda: self.encoder)
        ).learned

    def counts(self, sentences: Iterable[Sentence]) -> Cues:
        """Return the shipped counts or, where there are none, counts on these sentences."""
        return self.shipped.get(Cues) or Cues.count(sentences)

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

    @property
    def best_heads(self) -> Sequence[int]:
        return self.shipped.get(AttentionRanking).best()


def sentences_of(gold: Iterable[GoldTree]) -> list[Sentence]:
    return [tree.sentence for tree in gold]


def decode_all(
    sentences: Sequence[Sentence], seen: Iterable[Observation], decode: Decoder
) -> list[Tree]:
    return assemble_trees(sentences, ((observed.piece, decode(observed)) for observed in seen))


def score(gold: Sequence[GoldTree], observations: Iterable[Observation], decode: Decoder) -> Scores:
    return score_trees(decode_all(sentences_of(gold), observations, decode), gold)
