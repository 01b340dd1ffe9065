"""Learning what a method needs, from raw text or from a few trees. Nothing is changed in place."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from ...encoders.cache import observe_all_heads
from ...encoders.encoder import Encoder
from ...encoders.identity import EncoderIdentity
from ...encoders.observations import observe
from ...errors import ConfigError, HeadsupWarning, TooLittleTextError
from ...trees import GoldTree, Sentence
from ...trees.sampling import sample_sentences
from ..cued.counts import CueCounts
from ..heads.ensemble import rank_heads
from ..learned import Learned
from .few_shot import learn_from_trees
from .scorer import default_layers
from .self_training import QUICK, THOROUGH, SelfTraining

CACHE_MB = 1024
EFFORTS = {"quick": QUICK, "thorough": THOROUGH}
MAX_COUNTED_SENTENCES = 30_000

_FEWEST_SENTENCES, _ENOUGH_SENTENCES = 3, 100


@dataclass(frozen=True)
class FitOptions:
    max_sentences: int = 2000
    rerank: bool = True
    effort: str = "thorough"
    seed: int = 0
    cache_mb: int = CACHE_MB
    checkpoints: Path | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        if self.effort not in EFFORTS:
            raise ConfigError(f'effort must be "quick" or "thorough", not {self.effort!r}.')
        if self.max_sentences < 1:
            raise ConfigError(f"max_sentences must be positive, not {self.max_sentences}.")

    def bar(self, name: str) -> str:
        return name if self.progress else ""


def count_cues(sentences: Iterable[Sentence]) -> CueCounts | None:
    """Count on a bounded sample. Too little text gives None: even the direction is a guess."""
    sample = sample_sentences(sentences, MAX_COUNTED_SENTENCES)
    return CueCounts.count(sample) if len(sample) >= _ENOUGH_SENTENCES else None


def fit(
    start: Learned,
    method: str,
    k: int | str,
    encoder: Encoder,
    sentences: Iterable[Sentence],
    options: FitOptions,
) -> Learned:
    """Add the text's counts to `start`'s, adapt its scorer, and rank heads if that is wanted."""
    wanted = options.max_sentences if method == "heads" else MAX_COUNTED_SENTENCES
    sample = sample_sentences(sentences, max(wanted, options.max_sentences), options.seed)
    _check_amount(len(sample))
    ranking, counts, scorer = start
    identity, must_rank = encoder.identity, options.rerank or ranking is None
    if method != "heads":
        counts = CueCounts.count(sample) + (counts or CueCounts())
        scorer = start.suiting(counts).scorer

    if method != "refined":
        if must_rank:
            ranked = sample[: options.max_sentences]
            bar = options.bar("Ranking heads")
            seen = observe(encoder, ranked, heads=range(identity.heads), rank=True, progress=bar)
            ranking = rank_heads(seen, identity)
        return Learned(ranking, counts, scorer)

    layers = scorer.layers if scorer else default_layers(identity)
    cached = _within_cache(sample, identity, len(layers), options.cache_mb)
    cut = options.max_sentences if must_rank else 0
    first, rest = (
        observe_all_heads(
            encoder,
            part,
            layers=layers,
            rank=rank,
            store=options.checkpoints,
            progress=options.bar(name),
        )
        for part, rank, name in (
            (cached[:cut], True, "Ranking heads"),
            (cached[cut:], False, "Encoding"),
        )
    )
    if must_rank:
        ranking = rank_heads(first, identity)
    assert ranking is not None and counts is not None
    identity.check_architecture(ranking.encoder, "ranking")
    training = SelfTraining.on(
        first + rest, counts, ranking.best(k), identity, scorer, options.progress
    )
    del first, rest  # The heads' trees and the links are no longer needed.
    return Learned(ranking, counts, training.run(EFFORTS[options.effort], options.seed))


def _check_amount(sentences: int) -> None:
    found = f"The text has only {sentences} distinct sentence(s) of two or more words"
    advice = "A thousand or more work well."
    if sentences < _FEWEST_SENTENCES:
        raise TooLittleTextError(f"{found}, which is too little to fit on. {advice}")
    if sentences < _ENOUGH_SENTENCES:
        warnings.warn(f"{found}, so the fit will be poor. {advice}", HeadsupWarning, stacklevel=4)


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
    if count < _FEWEST_SENTENCES:
        raise ConfigError(f"A cache of {cache_mb} MB holds too few sentences. Raise cache_mb.")
    return sample[:count]


def learn(
    start: Learned,
    encoder: Encoder,
    gold: Iterable[GoldTree],
    *,
    partial: bool | None,
    seed: int,
    progress: bool,
) -> Learned:
    trees = [tree for tree in gold if tree.sentence.words]
    if not any(len(tree.sentence.words) > 1 for tree in trees):
        raise TooLittleTextError("Learning needs at least one tree of two or more words.")
    sentences, bar = [tree.sentence for tree in trees], "Encoding" if progress else ""
    start = start.suiting(start.cues or CueCounts.count(sentences))
    if start.scorer is not None:
        encoder.identity.check_architecture(start.scorer.encoder, "span scorer")
    layers = start.scorer.layers if start.scorer else default_layers(encoder.identity)
    seen = observe(encoder, sentences, layers=layers, progress=bar)
    in_order = sorted(
        seen, key=lambda observation: (observation.piece.index, observation.piece.start)
    )
    scorer = learn_from_trees(
        in_order,
        trees,
        encoder.identity,
        start.scorer,
        partial=partial,
        seed=seed,
        progress=progress,
    )
    return start._replace(scorer=scorer)
