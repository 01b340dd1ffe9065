"""Cutting records into shards, and shards into batches, and parsing a batch.

The cuts depend on the input alone, so one process and a cluster give the same trees.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..corpus.records import Item, Record, Reject, characters, in_groups
from ..formats.analysed import Analysed
from ..formats.docbin import located
from ..formats.jsonl import Best
from ..formats.kinds import OutputFormat
from ..formats.parsed import dump
from ..formats.shards import ShardId
from ..models.shipped import shipped_checksums
from ..pipeline.codec import PlacedTree
from .loading import Pipeline
from .pipelines import Pipelines

SHARD_RECORDS, SHARD_CHARS = 500, 5_000_000
# Some 400 sentences: enough to fill the encoder's batches, and few enough to show progress.
BATCH_CHARS = 50_000

In = TypeVar("In")
Out = TypeVar("Out")


@dataclass(frozen=True)
class Batch:
    items: list[Item]
    # Set on the last batch of a shard.
    completes: ShardId | None = None


@dataclass(frozen=True)
class Parsed:
    """A batch's output, in the output's format."""

    data: bytes
    records: int
    sentences: int
    rejects: list[Reject]
    completes: ShardId | None


def cut_into_shards(items: Iterable[Item]) -> Iterator[tuple[ShardId, list[Item]]]:
    for number, group in enumerate(in_groups(items, characters, SHARD_RECORDS, SHARD_CHARS)):
        digest = hashlib.sha256()
        for item in group:
            if isinstance(item, Record):
                tokens = item.sentence and item.sentence.tokens
                digest.update(json.dumps([item.text, item.fields, tokens, item.language]).encode())
                digest.update(bytes([item.is_one_sentence]) + (item.doc_bytes or b""))
            else:
                digest.update(b"rejected")
        yield ShardId(number, digest.hexdigest()[:32]), group


def cut_into_batches(shard: ShardId, items: list[Item]) -> Iterator[Batch]:
    *earlier, last = in_groups(items, characters, SHARD_RECORDS, BATCH_CHARS)
    yield from map(Batch, earlier)
    yield Batch(last, shard)


@dataclass(frozen=True)
class BatchParser:
    pipelines: Pipelines
    format: OutputFormat = OutputFormat.brackets
    # How many of each sentence's best trees to write too.
    best: int | None = None

    def __call__(self, batch: Batch) -> Parsed:
        with self.parsed(batch.items) as results:
            done = [result for result in results if not isinstance(result, Reject)]
            return Parsed(
                data=dump(self.format, done, self._ranked(done, self.best) if self.best else ()),
                records=len(done),
                sentences=sum(len(analysed.sentences) for analysed, _ in done),
                rejects=[result for result in results if isinstance(result, Reject)],
                completes=batch.completes,
            )

    def _ranked(self, done: Sequence[tuple[Analysed, Doc]], k: int) -> Best:
        spans: list[tuple[Record, Any]] = [
            (analysed.record, doc.char_span(*sentence.characters()))
            for analysed, doc in done
            for sentence in analysed.sentences
        ]
        return self._by_pipeline(spans, lambda pipeline, some: pipeline.parser.ranked(some, k))

    def _by_pipeline(
        self,
        inputs: Sequence[tuple[Record, In]],
        work: Callable[[Pipeline, list[In]], Iterable[Out]],
    ) -> list[Out]:
        """Give each pipeline all of its inputs at once, and return the results in their order."""
        groups = defaultdict[Pipeline, list[In]](list)
        for record, value in inputs:
            groups[self.pipelines.for_record(record)].append(value)
        results = {pipeline: iter(work(pipeline, some)) for pipeline, some in groups.items()}
        return [next(results[self.pipelines.for_record(record)]) for record, _ in inputs]

    @contextmanager
    def parsed(self, items: Sequence[Item]) -> Iterator[list[tuple[Analysed, Doc] | Reject]]:
        """Yield a result for each item. The Docs can be used only inside the block."""
        records = [item for item in items if isinstance(item, Record)]
        with ExitStack() as stack:
            for nlp, _ in set(map(self.pipelines.for_record, records)):
                if _can_forget_words(nlp, records):
                    stack.enter_context(nlp.memory_zone())
            made = list(map(self.pipelines.tokenised, items))
            docs = [pair for pair in made if not isinstance(pair, Reject)]
            found = iter(self._by_pipeline(docs, Pipeline.parsed))
            yield [
                pair if isinstance(pair, Reject) else self._analysed(pair[0], *next(found))
                for pair in made
            ]

    def _analysed(self, record: Record, doc: Doc, trees: list[PlacedTree]) -> tuple[Analysed, Doc]:
        shows_functions = self.pipelines.for_record(record).parser.settings.function_tags
        return Analysed(record, located(doc, trees), shows_functions, record.place), doc

    def settings(self) -> dict[str, Any]:
        """Return, as JSON would give it back, all that decides the output for a given input."""
        nlp, parser = next(iter(self.pipelines.ready.values()))
        shipped = json.dumps(shipped_checksums(), sort_keys=True).encode()
        settings = {
            "format": self.format,
            "best": self.best,
            # For the languages that come later, and for the ends of sentences.
            "shipped_models": hashlib.sha256(shipped).hexdigest()[:16],
            "language": nlp.lang,
            "pipeline": [nlp.meta["name"], nlp.meta["version"], *nlp.pipe_names],
            **asdict(parser.settings),
            "method": parser.method,
            "encoder": parser.core().fingerprint,
            "models": parser.core().parts.digest,
        }
        return json.loads(json.dumps(settings))


def _can_forget_words(nlp: Language, records: Sequence[Record]) -> bool:
    # spaCy keeps every word it meets, except in a memory zone. But morphology and other
    # components' caches would keep pointing at what the zone frees.
    is_plain = type(nlp.tokenizer) is Tokenizer and len(nlp.pipeline) == 1
    return is_plain and not any(record.doc_bytes for record in records)
