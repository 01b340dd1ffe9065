"""Parsing a batch of records, in this process or on a worker that loads each pipeline once."""

import hashlib
import json
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from uuid import UUID, uuid4

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..corpus.records import Item, Record, Reject
from ..encoders.threads import set_thread_count, thread_count
from ..errors import ConfigError, HeadsupWarning, InputError
from ..formats.outputs import Best, OutputFormat
from ..models.cues import Cues
from ..models.shipped import shipped_checksums
from ..pipeline.extensions.heads import heads_of
from ..pipeline.extensions.stored import PlacedTree, stored_trees
from .batches import Batch, Parsed
from .inputs import make_doc
from .options import ParserOptions
from .pipelines import Choice, Pipeline, Pipelines

if TYPE_CHECKING:
    from ..pipeline.parser.component import HeadsupParser

In = TypeVar("In")
Out = TypeVar("Out")
Done = tuple[Record, Doc, list[PlacedTree]]


@dataclass(frozen=True)
class BatchParser:
    pipelines: Pipelines
    format: OutputFormat
    # How many of each sentence's best trees to write too.
    best: int | None = None

    def __call__(self, batch: Batch) -> Parsed:
        with self.parsed(batch.items) as (done, rejects):
            if self.format is OutputFormat.jsonl:
                done = list(starmap(self._with_heads, done))
            return Parsed(
                data=self.format.dump(done, self._ranked(done, self.best) if self.best else ()),
                records=len(done),
                sentences=sum(len(trees) for _, _, trees in done),
                rejects=rejects,
                completes=batch.completes,
            )

    def _with_heads(self, record: Record, doc: Doc, trees: Sequence[PlacedTree]) -> Done:
        prefix = self.pipelines.for_record(record).parser.settings.prefix
        return record, doc, [replace(tree, heads=heads_of(doc, prefix, tree)) for tree in trees]

    def _ranked(self, done: Sequence[Done], k: int) -> Best:
        spans = [
            (record, doc[slice(*placed.doc_range(0, len(placed.tree)))])
            for record, doc, trees in done
            for placed in trees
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
    def parsed(self, items: Sequence[Item]) -> Iterator[tuple[list[Done], list[Reject]]]:
        """The Docs can be used only inside the block."""
        records = [item for item in items if isinstance(item, Record)]
        with ExitStack() as stack:
            for nlp, _ in set(map(self.pipelines.for_record, records)):
                if _can_forget_words(nlp, records):
                    stack.enter_context(nlp.memory_zone())
            docs, rejects = [], []
            for item in items:
                if isinstance(item, Reject):
                    rejects.append(item)
                    continue
                try:
                    docs.append((item, make_doc(self.pipelines.for_record(item).nlp, item)))
                except InputError as error:
                    rejects.append(Reject.of(error))
            pairs = zip(docs, self._by_pipeline(docs, _with_trees), strict=True)
            yield [(record, doc, trees) for (record, _), (doc, trees) in pairs], rejects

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


def _with_trees(pipeline: Pipeline, docs: list[Doc]) -> list[tuple[Doc, list[PlacedTree]]]:
    key = pipeline.parser.settings.spans_key
    return [(doc, list(stored_trees(doc.spans[key]))) for doc in pipeline.nlp.pipe(docs)]


def _can_forget_words(nlp: Language, records: Sequence[Record]) -> bool:
    # spaCy keeps every word it meets, except in a memory zone. But morphology and other
    # components' caches would keep pointing at what the zone frees.
    is_plain = type(nlp.tokenizer) is Tokenizer and len(nlp.pipeline) == 1
    return is_plain and not any(record.doc_bytes for record in records)


class Likeness(NamedTuple):
    """What makes a worker's parser for one language the same as ours."""

    # Any that were counted on the input.
    cues: Cues | None
    models: str
    encoder: str | None

    @classmethod
    def of(cls, parser: "HeadsupParser") -> "Likeness":
        return cls(parser.learned.get(Cues), parser.core().parts.digest, parser.core().fingerprint)

    def impose(self, parser: "HeadsupParser") -> None:
        parser.learned = parser.learned.plus(self.cues)
        parser.predict([])
        if parser.core().fingerprint != self.encoder:
            raise ConfigError(
                f"A worker has other weights for {parser.encoder.name}. Copy this machine's to it."
            )
        if parser.core().parts.digest != self.models:
            raise ConfigError(
                "A worker has other models. It needs this machine's spacy-headsup, and --pipeline."
            )


Task = tuple[Batch, dict[Choice, Likeness]]


def worker_tasks(pipelines: Pipelines, batches: Iterable[Batch]) -> Iterator[Task]:
    likeness = cache(lambda choice: Likeness.of(pipelines.ready[choice].parser))
    for batch in batches:
        choices = {pipelines.choice(item) for item in batch.items if isinstance(item, Record)}
        yield batch, {choice: likeness(choice) for choice in choices}


@dataclass(frozen=True)
class WorkerJob:
    """What a worker needs to make the same BatchParser."""

    options: ParserOptions
    format: OutputFormat
    threads: int | None
    best: int | None
    id: UUID = field(default_factory=uuid4)

    @classmethod
    def of(cls, local: BatchParser, options: ParserOptions, workers: int | None) -> "WorkerJob":
        def anywhere(name: Any) -> Any:  # A worker has another working directory.
            return str(Path(name).resolve()) if name and Path(name).exists() else name

        portable = replace(
            options,
            pipeline=anywhere(options.pipeline),
            encoder=anywhere(options.encoder),
            ranking=options.ranking and next(iter(local.pipelines.ready.values())).parser.ranking,
        )
        threads = max(thread_count() // workers, 1) if workers else None
        return cls(options=portable, format=local.format, threads=threads, best=local.best)

    def load(self) -> BatchParser:
        if self.threads:
            set_thread_count(self.threads)
        return BatchParser(Pipelines(self.options), self.format, self.best)


_loaded: list[tuple[UUID, BatchParser]] = []
# A pipeline is not safe in threads, and torch has threads of its own.
_one_at_a_time = threading.Lock()


def parse_on_worker(job: WorkerJob, task: Task) -> Parsed:
    batch, likenesses = task
    with _one_at_a_time:
        if not _loaded or _loaded[0][0] != job.id:
            _loaded[:] = [(job.id, job.load())]
        parse = _loaded[0][1]
        with warnings.catch_warnings(action="ignore", category=HeadsupWarning):  # Already given.
            for choice in likenesses.keys() - parse.pipelines.ready.keys():
                pipeline = parse.pipelines.load(choice)
                likenesses[choice].impose(pipeline.parser)
                parse.pipelines.ready[choice] = pipeline
        return parse(batch)
