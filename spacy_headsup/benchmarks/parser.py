"""The parser's timings. Each is a ratio to a peer in the same run."""

import statistics
import time
import timeit
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import spacy
import torch

from ..charts.heads import DISTANCES, SPAN_SCORES, head_charts
from ..charts.plain import PlainHead
from ..errors import HeadsupWarning, NotFittedError, TooLittleTextError
from ..parsing.heads.method import Heads
from ..parsing.learned import SHIPPED
from ..parsing.methods import METHODS
from ..parsing.options import EFFORTS
from ..parsing.refined.method import Refined
from ..parsing.small.method import Small
from ..pipeline.gold import sentence_doc
from ..pipeline.sentences import placed_sentences
from ..progress import progress_bar
from ..runs import ParserOptions, Reading
from ..runs.inputs import Corpus
from ..trees import Sentence
from ..trees.sampling import sample_sentences
from .starting import SHORT_SENTENCE, first_tree

_ORACLE_SENTENCES, _ORACLE_HEADS, _LATENCY_CALLS = 5, 8, 30
_PEER = "en_core_web_sm"
# The methods that an application would choose between.
_STARTED = Small.name, Refined.name


def describe(figures: dict[str, Any]) -> str:
    return "\n".join(f"{name.replace('_', ' '):<51} {value}" for name, value in figures.items())


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


class Bench:
    def __init__(self, options: ParserOptions, source: str | None, size: int, repeats: int) -> None:
        (self.nlp, self.parser), self.repeats = replace(options, method=Heads.name).load(), repeats
        self.options = options
        docs = Corpus(source or str(SHIPPED / "en" / "sample.txt"), Reading()).docs(self.nlp)
        sample = sample_sentences((p.sentence for doc in docs for p in placed_sentences(doc)), size)
        if not sample:
            raise TooLittleTextError("The benchmark needs sentences of two or more words.")
        self.distinct = len(sample)
        self.sentences = list(islice(cycle(sample), size))
        self.texts = [sentence.text for sentence in self.sentences]
        # This compiles the charts, and gives an encoder without a ranking one to be timed with.
        self._fit(self.sentences[:8])

    def _seconds(self, jobs: dict[str, Callable[[], Any]]) -> dict[str, float]:
        """Take turns, so that a busy spell of the machine falls on all jobs alike."""
        best = dict.fromkeys(jobs, float("inf"))
        for name in progress_bar([*jobs] * self.repeats, description="Timing", unit="runs"):
            started = time.perf_counter()
            jobs[name]()
            best[name] = min(best[name], time.perf_counter() - started)
        return best

    def _pipe(self, texts: Sequence[Any], **settings: Any) -> None:
        self.parser.configure(**settings)
        deque(self.nlp.pipe(texts), maxlen=0)

    def _fit(self, sentences: Sequence[Sentence], method: str = Heads.name, **options: Any) -> None:
        learned, had_ranking = self.parser.learned, self.parser.ranking is not None
        self.parser.configure(method=method, int8=False, labels=False)
        docs = [sentence_doc(self.nlp.vocab, sentence) for sentence in sentences]
        with warnings.catch_warnings(action="ignore", category=HeadsupWarning):
            self.parser.fit(docs, max_sentences=len(docs), rerank=True, progress=False, **options)
        if had_ranking:
            self.parser.learned = learned

    def _against_forward_pass(self, jobs: dict[str, Callable[[], Any]]) -> dict[str, Any]:
        encoder = self.parser.encoder
        # The peer gets our own batches, ready-made, so all that we add counts against us.
        batches = [encoder.inputs(batch) for batch in encoder.batches(self.sentences)]

        @torch.no_grad()
        def forward(batches: Sequence[Any]) -> None:
            for inputs in batches:
                encoder.model(**inputs, output_attentions=True).last_hidden_state.cpu()

        forward(batches[:2])
        seconds = self._seconds({"forward": lambda: forward(batches), **jobs})
        return {
            **self._setting(),
            **{f"{job}_ratio": _rounded(seconds[job] / seconds["forward"]) for job in jobs},
            **{
                f"{job}_sentences_per_second": _rounded(len(self.sentences) / own)
                for job, own in seconds.items()
            },
        }

    def _variants(self) -> dict[str, dict[str, Any]]:
        """Return the settings of each way to parse that is ready, and has now run once."""
        is_cpu, variants = self.parser.encoder.model.device.type == "cpu", {}
        for [method] in (row for row in METHODS.values() if len(row) == 1):
            for labels in {False, method.can_label}:
                for int8 in {False, bool(is_cpu and method.reads)}:
                    settings = {"method": method.name, "labels": labels, "int8": int8}
                    with suppress(NotFittedError):
                        self._pipe(self.texts[:8], **settings)
                        variants[method.name + "_labels" * labels + "_int8" * int8] = settings
        return variants

    def parsing(self) -> dict[str, Any]:
        variants = self._variants()
        jobs = {name: partial(self._pipe, self.texts, **own) for name, own in variants.items()}
        # spaCy is slower on a word that it has not met, and no job is to pay that for the others.
        deque(map(self.nlp.make_doc, self.texts), maxlen=0)
        every: dict[str, Callable[[], Any]] = {**jobs, **self._peer()}
        # Fitting reads each distinct sentence once, so repeated text would flatter it.
        if self.distinct == len(self.sentences):
            every["ranking"] = lambda: self._fit(self.sentences)
        figures = self._against_forward_pass(every)
        for name in (name for name, own in variants.items() if own["method"] == Small.name):
            ratio = figures[f"{name}_ratio"]
            figures[f"{name}_times_faster_than_forward"] = _rounded(1 / ratio)
            if peer := figures.get(f"{_PEER}_ratio"):
                figures[f"{name}_times_faster_than_{_PEER}"] = _rounded(peer / ratio)
        started = {name: own for name, own in variants.items() if own["method"] in _STARTED}
        figures |= self._latency(started)
        for name, settings in started.items():
            own = first_tree(replace(self.options, **settings))
            figures |= {f"{name}_{key}": value for key, value in own.items()}
        return {**figures, "charts_times_faster_than_oracle": round(self._against_oracle())}

    def _peer(self) -> dict[str, Callable[[], Any]]:
        if not spacy.util.is_package(_PEER):
            message = f"To time spaCy's parser too, run: python -m spacy download {_PEER}"
            warnings.warn(message, HeadsupWarning, stacklevel=2)
            return {}
        peer = spacy.load(_PEER, enable=["tok2vec", "parser"])
        deque(peer.pipe(self.texts), maxlen=0)
        return {_PEER: lambda: deque(peer.pipe(self.texts), maxlen=0)}

    def _latency(self, variants: dict[str, dict[str, Any]]) -> dict[str, float]:
        """Return the median time for one sentence of ten words."""
        times, figures = {}, {}
        for name, settings in variants.items():
            self.parser.configure(**settings)
            calls = timeit.repeat(lambda: self.nlp(SHORT_SENTENCE), repeat=_LATENCY_CALLS, number=1)
            times[name] = statistics.median(calls)
        for name, seconds in times.items():
            figures[f"{name}_latency_ms"] = _rounded(1000 * seconds)
            if name != Refined.name and Refined.name in times:
                figures[f"{name}_latency_to_refined"] = _rounded(seconds / times[Refined.name])
        return figures

    def fitting(self) -> dict[str, Any]:
        if self.distinct < len(self.sentences):
            raise TooLittleTextError(
                f"Timing a fit needs {len(self.sentences)} distinct sentences, and the text has "
                f"{self.distinct}. Give more TEXT, or fewer --sentences."
            )
        fit = partial(self._fit, self.sentences, Refined.name)
        return self._against_forward_pass({f"fit_{e}": partial(fit, effort=e) for e in EFFORTS})

    def _against_oracle(self) -> float:
        self.parser.configure(method=Heads.name, labels=False, int8=False)
        heads = range(min(_ORACLE_HEADS, self.parser.encoder.identity.heads))
        batches = self.parser.encoder.read(self.sentences[:_ORACLE_SENTENCES], heads, ())
        attention = [item.attention for batch in batches for item in batch]

        def plain() -> None:
            for head in (head for sentence in attention for head in sentence):
                for oracle in (PlainHead(head + 1e-30, distance) for distance in DISTANCES):
                    deque(map(oracle.parse, SPAN_SCORES), maxlen=0)

        seconds = self._seconds({"plain": plain, "compiled": lambda: head_charts(attention)})
        return seconds["plain"] / seconds["compiled"]

    def scaling(self) -> dict[str, Any]:
        """Compare the text with a tenth of it, and a sentence of 1,000 words with one of 40."""
        tenth = self.texts[: max(len(self.texts) // 10, 1)]
        words = [word for sentence in self.sentences for word in sentence.words]

        def one_sentence(length: int) -> Callable[[], None]:
            sentence = Sentence.from_tokens(list(islice(cycle(words), length)))
            return lambda: self._pipe([sentence_doc(self.nlp.vocab, sentence)])

        self._pipe(self.texts[:8])
        seconds = self._seconds(
            {
                "tenth": lambda: self._pipe(tenth),
                "all": lambda: self._pipe(tenth * 10),
                "short": one_sentence(40),
                "long": one_sentence(1000),
            }
        )
        return {
            **self._setting(),
            "ten_times_the_text_ratio": round(seconds["all"] / seconds["tenth"], 1),
            "1000_words_to_40_words_ratio": round(seconds["long"] / seconds["short"], 1),
        }

    def _setting(self) -> dict[str, Any]:
        return {
            "encoder": self.parser.encoder.name,
            "device": str(self.parser.encoder.model.device),
            "threads": torch.get_num_threads(),
            "sentences": len(self.sentences),
            "distinct_sentences": self.distinct,
        }
