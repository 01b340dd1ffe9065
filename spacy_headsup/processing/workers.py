"""Parsing batches on a worker, which loads each pipeline once and makes sure that it is ours."""

import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID, uuid4

from ..corpus.records import Record
from ..encoders.threads import set_thread_count, thread_count
from ..errors import ConfigError, HeadsupWarning
from ..formats.kinds import OutputFormat
from ..models.cues import Cues
from .batches import Batch, BatchParser, Parsed
from .options import ParserOptions
from .pipelines import Choice, Pipelines

if TYPE_CHECKING:
    from ..pipeline.parser.component import HeadsupParser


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
