"""What the parsers' benchmarks share: their text, and timing jobs in turns."""

import gc
import statistics
import timeit
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle, islice
from typing import Any

from spacy.language import Language

from ..errors import TooLittleTextError
from ..models.shipped import SHIPPED
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.reading import Reading
from ..progress import progress_bar
from ..trees import Sentence
from ..trees.sampling import sample_sentences

SHORT_SENTENCE = "The old ferry left the harbour just before dawn today."
_LATENCY_CALLS = 30


def rounded(value: float) -> float:
    return float(f"{value:.3g}")


def timed_corpus(source: str | None) -> Corpus:
    return Corpus(source or str(SHIPPED / "en" / "sample.txt"), Reading())


def timed_sentences(source: str | None, size: int, options: ParserOptions) -> list[Sentence]:
    """Return a sample of the text, repeated if it is too short."""
    if not (sample := sample_sentences(timed_corpus(source).each_sentence(options), size)):
        raise TooLittleTextError("The benchmark needs sentences of two or more words.")
    return list(islice(cycle(sample), size))


def best_seconds(jobs: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, float]:
    """Take turns, so that a busy spell of the machine falls on all jobs alike."""
    best = dict.fromkeys(jobs, float("inf"))
    for name in progress_bar([*jobs] * repeats, description="Timing", unit="runs"):
        best[name] = min(best[name], timeit.timeit(jobs[name], gc.enable, number=1))
    return best


def run_through(nlp: Language, texts: Iterable[Any]) -> None:
    deque(nlp.pipe(texts), maxlen=0)


def latency_ms(nlp: Language) -> float:
    """Return the median time for one sentence of ten words."""
    calls = timeit.repeat(lambda: nlp(SHORT_SENTENCE), repeat=_LATENCY_CALLS, number=1)
    return rounded(1000 * statistics.median(calls))
