"""Parsing a batch of records, in this process or on a worker that loads the pipeline once."""

import json
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..corpus.batches import Batch, Parsed
from ..corpus.records import Item, Record, Reject
from ..encoders.threads import set_thread_count, thread_count
from ..errors import ConfigError, HeadsupWarning, InputError
from ..pipeline.extensions.heads import heads_of
from ..pipeline.extensions.stored import PlacedTree, stored_trees
from .inputs import make_doc
from .loading import load_pipeline
from .options import ParserOptions
from .outputs import OutputFormat

if TYPE_CHECKING:
    from ..pipeline.parser.component import HeadsupParser


@dataclass(frozen=True)
class BatchParser:
    nlp: Language
    parser: "HeadsupParser"
    format: OutputFormat
    # How many of each sentence's best trees to write too.
    best: int | None = None

    def __call__(self, batch: Batch) -> Parsed:
        with self.parsed(batch.items) as (done, rejects):
            placed = [(doc, own) for _, doc, trees in done for own in trees]
            spans = (doc[slice(*own.doc_range(0, len(own.tree)))] for doc, own in placed)
            if self.format is OutputFormat.jsonl:
                done = [(record, doc, self._with_heads(doc, trees)) for record, doc, trees in done]
            data = self.format.dump(
                done, self.parser.ranked([*spans], self.best) if self.best else ()
            )
            return Parsed(data, len(done), len(placed), rejects, batch.completes)

    def _with_heads(self, doc: Doc, trees: Sequence[PlacedTree]) -> list[PlacedTree]:
        prefix = self.parser.settings.prefix
        return [replace(own, heads=heads_of(doc, prefix, own)) for own in trees]

    @contextmanager
    def parsed(
        self, items: Sequence[Item]
    ) -> Iterator[tuple[list[tuple[Record, Doc, list[PlacedTree]]], list[Reject]]]:
        """The Docs can be used only inside the block."""
        records, docs, rejects = [], [], []
        with self.nlp.memory_zone() if self._can_forget_words(items) else nullcontext():
            for item in items:
                try:
                    docs.append(make_doc(self.nlp, item))
                except InputError as error:
                    rejects.append(Reject.of(error))
                else:
                    assert isinstance(item, Record)
                    records.append(item)
            docs = list(self.nlp.pipe(docs))
            trees = [list(stored_trees(doc.spans[self.parser.settings.spans_key])) for doc in docs]
            yield list(zip(records, docs, trees, strict=True)), rejects

    def _can_forget_words(self, items: Sequence[Item]) -> bool:
        # spaCy keeps every word it meets, except in a memory zone. But morphology and other
        # components' caches would keep pointing at what the zone frees.
        is_plain = type(self.nlp.tokenizer) is Tokenizer and len(self.nlp.pipeline) == 1
        return is_plain and not any(getattr(item, "doc_bytes", None) for item in items)

    def learned(self) -> bytes:
        return self.parser.to_bytes(exclude=["encoder"])

    def settings(self) -> dict[str, Any]:
        """Return, as JSON would give it back, all that decides the output for a given input."""
        settings = {
            "format": self.format,
            "best": self.best,
            "language": self.nlp.lang,
            "pipeline": [self.nlp.meta["name"], self.nlp.meta["version"], *self.nlp.pipe_names],
            **asdict(self.parser.settings),
            "method": self.parser.method,
            "encoder": self.parser.core().fingerprint,
            "models": self.parser.core().parts.digest,
        }
        return json.loads(json.dumps(settings))


@dataclass(frozen=True)
class WorkerJob:
    """What a worker needs to make the same BatchParser."""

    options: ParserOptions
    tokenised: bool
    format: OutputFormat
    # With any cues that were counted on the input.
    learned: bytes
    encoder_fingerprint: str | None
    threads: int | None
    best: int | None

    @classmethod
    def of(
        cls, local: BatchParser, options: ParserOptions, tokenised: bool, workers: int | None
    ) -> "WorkerJob":
        def anywhere(name: Any) -> Any:  # A worker has another working directory.
            return str(Path(name).resolve()) if name and Path(name).exists() else name

        places = {"pipeline": anywhere(options.pipeline), "encoder": anywhere(options.encoder)}
        portable = replace(options, **places, ranking=None, method=local.parser.method)
        threads = max(thread_count() // workers, 1) if workers else None
        fingerprint = local.parser.core().fingerprint
        return cls(
            portable, tokenised, local.format, local.learned(), fingerprint, threads, local.best
        )

    def load(self) -> BatchParser:
        if self.threads:
            set_thread_count(self.threads)
        with warnings.catch_warnings(action="ignore", category=HeadsupWarning):  # Already given.
            nlp, parser = load_pipeline(self.options, tokenised=self.tokenised)
            parser.from_bytes(self.learned, exclude=["encoder"])
            parser.predict([])
        if parser.core().fingerprint != self.encoder_fingerprint:
            raise ConfigError(
                f"A worker has other weights for {parser.encoder.name}. Copy this machine's to it."
            )
        return BatchParser(nlp, parser, self.format, self.best)


_loaded: list[tuple[WorkerJob, BatchParser]] = []
# A pipeline is not safe in threads, and torch has threads of its own.
_one_at_a_time = threading.Lock()


def parse_on_worker(job: WorkerJob, batch: Batch) -> Parsed:
    with _one_at_a_time:
        if not _loaded or _loaded[0][0] != job:
            _loaded.clear()
            _loaded.append((job, job.load()))
        return _loaded[0][1](batch)
