"""Learning what a method needs from raw text."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..attention.encoder import Encoder
from ..attention.ensemble import rank_heads
from ..attention.observations import observe
from ..errors import HeadsupWarning, TooLittleTextError
from ..trees import Sentence
from ..trees.sampling import sample_sentences
from .cues import Cues
from .learned import Learned

CACHE_MB = 1024


@dataclass(frozen=True)
class FitOptions:
    max_sentences: int = 2000
    rerank: bool = True
    seed: int = 0
    cache_mb: int = CACHE_MB
    checkpoints: Path | None = None
    progress: bool = True


def count_cues(sentences):
    return None


def fit(start, method, k, encoder, sentences, options):
    sample = sample_sentences(sentences, options.max_sentences, options.seed)
    if len(sample) < 3:
        raise TooLittleTextError("Too little text.")
    if options.rerank or start.ranking is None:
        seen = observe(encoder, sample, heads=range(encoder.identity.heads), rank=True)
        start = start._replace(ranking=rank_heads(seen, encoder.identity))
    return start._replace(cues=start.cues or Cues())
