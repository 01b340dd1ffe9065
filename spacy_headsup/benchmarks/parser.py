"""The parser's timings. Each is a ratio to a peer in the same run."""

import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import torch

from ..charts.attention import DISTANCES, SPAN_SCORES, attention_charts
from ..charts.plain import PlainAttentionCharts
from ..errors import HeadsupWarning, NotFittedError, TooLittleTextError
from ..parsing.attention.method import AttentionMethod
from ..parsing.methods import METHODS
from ..parsing.refined.method import Refined
from ..pipeline.gold import sentence_doc
from ..processing.loading import load_pipeline
from ..runs import ParserOptions
from ..training.options import EFFORTS
from ..trees import Sentence
from . import small
from .starting import matching, new_process
from .timing import best_seconds, latency_ms, rounded, run_through, timed_sentences

_ORACLE_SENTENCES, _ORACLE_HEADS = 5, 8


class Bench:
    def __init__(self, options: ParserOptions, source: str | None, size: int, repeats: int) -> None:
        self.nlp, self.parser = load_pipeline(replace(options, method=AttentionMethod.name))
        self.options, self.source, self.repeats = options, source, repeats
        self.sentences = timed_sentences(source, size, replace(options, lang=self.nlp.lang))
        self.distinct = len(set(self.sentences))
        self.texts = [sentence.text for sentence in self.sentences]
        # This compiles the charts, and gives an encoder without a ranking one to be timed with.
        self._fit(self.sentences[:8])

    def _pipe(self, texts: Sequence[Any], **settings: Any) -> None:
        self.parser.configure(**settings)
        run_through(self.nlp, texts)

    def _fit(
        self, sentences: Sequence[Sentence], method: str = AttentionMethod.name, **options: Any
    ) -> None:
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
        seconds = best_seconds({"forward": lambda: forward(batches), **jobs}, self.repeats)
        return {
            **self._setting(),
            **{f"{job}_ratio": rounded(seconds[job] / seconds["forward"]) for job in jobs},
            **{
                f"{job}_sentences_per_second": rounded(len(self.sentences) / taken)
                for job, taken in seconds.items()
            },
        }

    def _variants(self) -> dict[str, dict[str, Any]]:
        """Return the settings of each use of the encoder that is ready, and has now run once."""
        is_cpu, variants = self.parser.encoder.model.device.type == "cpu", {}
        for [method] in (row for row in METHODS.values() if len(row) == 1 and row[0].reads):
            for labels in {False, method.can_label}:
                for int8 in {False, is_cpu}:
                    settings = {"method": method.name, "labels": labels, "int8": int8}
                    with suppress(NotFittedError):
                        self._pipe(self.texts[:8], **settings)
                        variants[method.name + "_labels" * labels + "_int8" * int8] = settings
        return variants

    def parsing(self) -> dict[str, Any]:
        variants = self._variants()
        jobs = {
            name: partial(self._pipe, self.texts, **config) for name, config in variants.items()
        }
        # spaCy is slower on a word that it has not met, and no job is to pay that for the others.
        deque(map(self.nlp.make_doc, self.texts), maxlen=0)
        every: dict[str, Callable[[], Any]] = dict(jobs)
        # Fitting reads each distinct sentence once, so repeated text would flatter it.
        if self.distinct == len(self.sentences):
            every["ranking"] = lambda: self._fit(self.sentences)
        figures = self._against_forward_pass(every)
        for name, settings in variants.items():
            if name.startswith(Refined.name):  # An application would choose no other of these.
                self.parser.configure(**settings)
                figures[f"{name}_latency_ms"] = latency_ms(self.nlp)
                if started := new_process(matching(replace(self.options, **settings))):
                    figures[f"{name}_first_match_seconds"] = rounded(started.seconds)
                    figures[f"{name}_peak_mb"] = started.peak_mb
        figures["charts_times_faster_than_oracle"] = round(self._against_oracle())
        if self.nlp.lang == "en":
            figures |= small.measure(self.source, len(self.sentences), self.repeats)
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
        self.parser.configure(method=AttentionMethod.name, labels=False, int8=False)
        heads = range(min(_ORACLE_HEADS, self.parser.encoder.identity.heads))
        batches = self.parser.encoder.read(self.sentences[:_ORACLE_SENTENCES], heads, ())
        attention = [encoded.attention for batch in batches for encoded in batch]

        def plain() -> None:
            for head in (head for sentence in attention for head in sentence):
                for distance in DISTANCES:
                    oracle = PlainAttentionCharts(head + 1e-30, distance)
                    deque(map(oracle.parse, SPAN_SCORES), maxlen=0)

        seconds = best_seconds(
            {"plain": plain, "compiled": lambda: attention_charts(attention)}, self.repeats
        )
        return seconds["plain"] / seconds["compiled"]

    def scaling(self) -> dict[str, Any]:
        """Compare the text with a tenth of it, and a sentence of 1,000 words with one of 40."""
        tenth = self.texts[: max(len(self.texts) // 10, 1)]
        words = [word for sentence in self.sentences for word in sentence.words]

        def one_sentence(length: int) -> Callable[[], None]:
            sentence = Sentence.from_tokens(list(islice(cycle(words), length)))
            return lambda: self._pipe([sentence_doc(self.nlp.vocab, sentence)])

        self._pipe(self.texts[:8])
        seconds = best_seconds(
            {
                "tenth": lambda: self._pipe(tenth),
                "all": lambda: self._pipe(tenth * 10),
                "short": one_sentence(40),
                "long": one_sentence(1000),
            },
            self.repeats,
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
