"""`fit`: what each method learns from raw text."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

from ..cues.direction import Direction
from ..errors import ConfigError
from ..models.cues import Cues
from ..models.identity import EncoderIdentity
from ..models.learned import Learned
from ..models.networks import SCORER_LAYERS
from ..parsing.attention.method import AttentionMethod
from ..parsing.cued.control import Control
from ..parsing.cued.method import Cued
from ..parsing.method import Method
from ..parsing.refined.method import Refined
from ..trees import Sentence
from .observations import Observation, observe, observe_all_heads
from .options import EFFORTS, FEWEST_SENTENCES, FitOptions
from .ranking import rank_heads
from .self_training import SelfTraining


def fit(method: Method, text: Iterable[Sentence], options: FitOptions) -> Learned:
    return _RECIPES[type(method)](method, options.sample(text), options)


def _fit_attention(
    method: AttentionMethod, sample: Sequence[Sentence], options: FitOptions
) -> Learned:
    if method.ranking is not None and not options.rerank:
        return Learned(method.ranking)
    bar, encoder = options.bar("Ranking heads"), method.encoder
    seen = observe(encoder, sample[: options.max_sentences], rank=True, progress=bar)
    return Learned(rank_heads(seen, encoder.identity))


def _fit_cued(method: Cued, sample: Sequence[Sentence], options: FitOptions) -> Learned:
    return _fit_attention(method.attention, sample, options).plus(
        _counted(method.control, sample, options)
    )


def _fit_control(method: Control, sample: Sequence[Sentence], options: FitOptions) -> Learned:
    return Learned(_counted(method, sample, options))


def _counted(control: Control, sample: Iterable[Sentence], options: FitOptions) -> Cues:
    """Add to the shipped counts, not to earlier ones, so that a second fit is a fresh one."""
    counts = Cues.count(sample) + (control.shipped or Cues())
    if options.progress:
        print(_verdict(control.direction, counts.direction), file=sys.stderr)
    return counts


def _verdict(given: Direction | None, found: Direction) -> str:
    if given:
        return f"Direction: {given}, as you set it. The text looks {found}."
    reason = "as the test is unsure" if found is Direction.mixed else "by the text"
    return f"Direction: {found}, {reason}. The setting `direction` (--direction) overrules that."


def _fit_refined(method: Refined, sample: Sequence[Sentence], options: FitOptions) -> Learned:
    """Start from the shipped scorer, so that each fit is a fresh one. A taught one stays."""
    identity, start, control = method.encoder.identity, method.shipped_scorer, method.cued.control
    counts, ranking = _counted(control, sample, options), method.cued.attention.ranking
    layers = start.design.layers if start else identity.layers_like(*SCORER_LAYERS)
    cached = _within_cache(sample, identity, len(layers), options.cache_mb)

    def observed(part: Sequence[Sentence], rank: bool) -> list[Observation]:
        bar, store = options.bar("Ranking heads" if rank else "Encoding"), options.checkpoints
        return observe_all_heads(
            method.encoder, part, layers=layers, rank=rank, store=store, progress=bar
        )

    if ranking is None or options.rerank:
        ranked = cached[: options.max_sentences]
        seen, cached = observed(ranked, rank=True), cached[len(ranked) :]
        ranking = rank_heads(seen, identity)
    else:
        identity.check_architecture(ranking.encoder, "ranking")
        seen = []
    if method.scorer and method.scorer.design.is_taught:
        return Learned(ranking, counts)
    heads, directed = ranking.best(method.setup.k), control.directed(counts)
    seen += observed(cached, rank=False)
    training = SelfTraining.on(seen, directed, heads, identity, start, options.progress)
    del seen  # The heads' trees and the links are no longer needed.
    # A shipped scorer is a better teacher than the grammars, which would pull it down.
    plan = EFFORTS["quick" if start else options.effort]
    return Learned(ranking, counts, training.run(plan, options.seed))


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


_RECIPES: dict[type[Method], Callable[[Any, Sequence[Sentence], FitOptions], Learned]] = {
    Control: _fit_control,
    AttentionMethod: _fit_attention,
    Cued: _fit_cued,
    Refined: _fit_refined,
}
