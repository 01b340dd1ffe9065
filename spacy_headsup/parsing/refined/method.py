"""The span scorer as a method: which scorer serves, and how it is fitted and taught."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import accumulate

import torch

from ...encoders.cache import observe_all_heads
from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...encoders.pieces import Encoded
from ...errors import ConfigError, HeadsupWarning, NotFittedError, TooLittleTextError
from ...progress import progress_bar
from ...trees import GoldTree, Node, Sentence, Span
from ..cued.counts import CueCounts
from ..cued.method import FIT_ADVICE, Cued
from ..heads.ranking import rank_heads
from ..learned import ANY_LANGUAGE, Learned, shipped
from ..method import Method, Needs, Output, Setup
from ..options import EFFORTS, FEWEST_SENTENCES, FitOptions
from .few_shot import learn_from_trees
from .scorer import SpanScorer, default_layers
from .self_training import SelfTraining

# Of spaCy's languages, those that are head-final. This decides only until cues are counted.
_HEAD_FINAL = "am az bn bo eu gu hi hy ja kn ko ky ml mr ne sa si ta te ti tr tt ur"


class Refined(Method):
    name, reads, parts = "refined", Output.hidden_states, (*Cued.parts, SpanScorer)

    def __init__(self, setup: Setup) -> None:
        self.cued, self.encoder, self.k = Cued(setup), setup.encoder(), setup.k
        self.counts, identity = self.cued.control.counts, self.encoder.identity
        folders = setup.language, ANY_LANGUAGE
        scorers = [own for name in folders for own in shipped(SpanScorer, f"{name}/*.safetensors")]
        self._shipped = next((own for own in scorers if identity.descends_from(own.encoder)), None)
        scorer = setup.learned.get(SpanScorer) or self._shipped
        self._is_shipped = bool(scorer and self._shipped and _same_weights(scorer, self._shipped))
        self.scorer = suiting(scorer, self.counts) if self._is_shipped else scorer
        self.learned = self.cued.learned.plus(self.scorer)
        self.wants_counts = self._is_shipped and self.counts is None
        is_doubtful = self.wants_counts and setup.language in _HEAD_FINAL.split()
        self.is_ready = self.scorer is not None and not is_doubtful

    def prepare(self) -> Needs:
        if self.scorer is None:
            raise NotFittedError(
                f"No span scorer ships for {self.encoder.name} in this language. Train one on raw "
                'text with parser.fit(texts) or `headsup fit TEXT --output DIR`, or use "auto".'
            )
        self.encoder.identity.check(self.scorer.encoder, "span scorer")
        if self.wants_counts:
            warnings.warn(
                "The shipped scorer learnt on English, and its trees are wrong for a head-final "
                "language such as Japanese. No cues have been counted to tell which kind this one "
                f"is. {FIT_ADVICE}",
                HeadsupWarning,
                stacklevel=2,
            )
        return Needs(layers=self.scorer.layers)

    def parse(self, batch: Sequence[Encoded], whole: Sequence[Sequence[Span]]) -> list[list[Node]]:
        assert self.scorer is not None
        return self.scorer.decode(batch, whole)

    def fit(self, text: Iterable[Sentence], options: FitOptions) -> Learned:
        """Start from the shipped scorer, not an earlier one, so that each fit is a fresh one."""
        sample, identity = options.sample(text), self.encoder.identity
        counts, ranking = self.cued.control.counted(sample), self.cued.heads.ranking
        start = suiting(self._shipped, counts)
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
        heads = ranking.best(self.k)
        seen += observed(cached, rank=False)
        training = SelfTraining.on(seen, counts, heads, identity, start, options.progress)
        del seen  # The heads' trees and the links are no longer needed.
        return Learned(ranking, counts, training.run(EFFORTS[options.effort], options.seed))

    def learn(self, gold: Iterable[GoldTree], partial: bool | None, options: FitOptions) -> Learned:
        trees, identity = [tree for tree in gold if tree.sentence.words], self.encoder.identity
        if not any(len(tree.sentence.words) > 1 for tree in trees):
            raise TooLittleTextError("Learning needs at least one tree of two or more words.")
        sentences, start = [tree.sentence for tree in trees], self.scorer
        if self.wants_counts:
            start = suiting(start, CueCounts.count(sentences))
        if start is not None:
            identity.check_architecture(start.encoder, "span scorer")
        batches = self.encoder.read(
            sentences, (), start.layers if start else default_layers(identity)
        )
        pieces = (item for batch in batches for item in batch)
        encoded = sorted(
            progress_bar(pieces, description="Encoding", total=len(trees), show=options.progress),
            key=lambda item: (item.piece.index, item.piece.start),
        )
        seed, progress = options.seed, options.progress
        return self.cued.learned.plus(
            learn_from_trees(
                encoded, trees, identity, start, partial=partial, seed=seed, progress=progress
            )
        )


def _same_weights(first: SpanScorer, second: SpanScorer) -> bool:
    """Know a shipped scorer also as the copy in a saved pipeline."""
    return first is second or all(map(torch.equal, first.parameters(), second.parameters()))


def suiting(shipped_scorer: SpanScorer | None, text: CueCounts | None) -> SpanScorer | None:
    """Drop a shipped scorer if the text is head-final: they all learnt on English."""
    return None if text and text.direction < 0 else shipped_scorer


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
