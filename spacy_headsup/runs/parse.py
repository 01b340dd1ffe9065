"""`headsup parse`: from records to a stream, a file or a folder of shards."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.records import Item, Lookahead, Reject, characters
from ..corpus.texts import as_json
from ..errors import ConfigError
from ..formats.kinds import OutputFormat
from ..formats.parsed import TOKEN_WRITERS, joined
from ..formats.rejects import REJECTS, REJECTS_NAME, RejectLog, logging_rejects
from ..formats.rows import Carrying, Row, input_columns, sentence_place
from ..formats.shards import ShardFolder
from ..formats.tokens import token_rows
from ..io.outputs import check_all_replaceable, forcing, objection_to, replacing_output
from ..io.reading import STDIN, PathLike
from ..io.terminal import as_shown
from ..io.writing import (
    check_apart,
    check_outside,
    check_writable,
    is_stream,
    names_folder,
    writing_to,
)
from ..parsing.parser import check_best
from ..processing import cluster
from ..processing.batches import Batch, BatchParser, Parsed, cut_into_batches, cut_into_shards
from ..processing.corpus_trees import CorpusTrees, placed
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.pipelines import Pipelines
from ..processing.reading import Reading, Source, path_of
from ..processing.workers import WorkerJob, parse_on_worker, worker_tasks
from ..progress import progress_bar
from ..trees import to_brackets


class Summary(NamedTuple):
    """What a run did. The counts of records and trees leave out the shards that it kept."""

    records: int
    trees: int
    kept_shards: int
    rejected: int
    rejects_file: Path | None


def parse_corpus(
    source: Source,
    output: PathLike | None = None,
    *,
    parser: ParserOptions | None = None,
    reading: Reading | None = None,
    output_format: str | None = None,
    rejects: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    best: int | None = None,
    force: bool = False,
) -> Any:
    """Do what `headsup parse` does, and return a `Summary`. docs/corpora.md has the arguments.

    Texts in memory, with no output, give a list with a row for each sentence instead.
    """
    if path_of(source) is None and output is None:
        if output_format not in (None, OutputFormat.csv) or rejects or workers or scheduler or best:
            raise ConfigError(
                "output_format, rejects, workers, scheduler and best need an output. Without one, "
                "texts give a row for each sentence, or with output_format='csv' for each token."
            )
        corpus = Corpus(source, reading or Reading())
        if output_format:
            trees = CorpusTrees(corpus, _with_labels(parser or ParserOptions()))
            return [row.flat() for analysed in trees for row in token_rows(analysed, {})]
        return list(_sentence_rows(CorpusTrees(corpus, parser or ParserOptions())))
    name = "" if output in (None, STDIN) else str(output)
    options, form = parser or ParserOptions(), _chosen_format(name, output_format, best)
    options = _with_labels(options) if form in TOKEN_WRITERS else options
    if workers and scheduler:
        raise ConfigError(
            "Give --workers for a local cluster or --scheduler for another, not both."
        )
    if uses_dask := bool(workers or scheduler):
        cluster.require_dask(is_local=not scheduler)
    folder = ShardFolder(Path(name), form.kind.suffix) if names_folder(name) else None
    with forcing(force), ExitStack() as stack:
        rejects_file = _checked_outputs(
            path_of(source), name, folder, rejects, None if output_format else form
        )
        corpus = Corpus(source, reading or Reading())
        # With a cluster, only the workers need a GPU.
        pipelines = Pipelines(replace(options, gpu=options.gpu and not uses_dask))
        records = pipelines.records(corpus)
        storable = map(as_json, records) if corpus.is_in_memory else records
        served = pipelines.served(storable)
        numbered = placed(served, corpus) if form in TOKEN_WRITERS else served
        items = Lookahead[Item](numbered, characters)
        next(items.head(1))  # The first pipeline is made ready before anything is written.
        local = BatchParser(pipelines, form, best)
        stack.enter_context(writing_to(name or "standard output"))
        log = stack.enter_context(logging_rejects(rejects_file))
        run = Run(items=items, parse=partial(map, local), format=form, rejects=log)
        if uses_dask:
            client = stack.enter_context(cluster.connected(scheduler, workers))
            job = WorkerJob.of(local, options, workers)
            on_cluster = partial(cluster.map_in_order, client, parse_on_worker, job)
            run.parse = lambda batches: on_cluster(worker_tasks(pipelines, batches))
        if folder:
            run.to_shards(folder, local.settings())
        elif name:
            run.to_file(name)
        else:
            run.to_stream()
    return Summary(run.records, run.sentences, run.kept_shards, log.count, rejects_file)


def _with_labels(options: ParserOptions) -> ParserOptions:
    return replace(options, labels=True) if options.labels is None else options


def _sentence_rows(trees: CorpusTrees) -> Iterator[Row]:
    for analysed in trees:
        for number, sentence in enumerate(analysed.sentences, 1):
            start, end = sentence.characters()
            tree = to_brackets(sentence.tree, functions=analysed.shows_functions)
            parsed = {
                "start": start,
                "end": end,
                "tree": tree,
                "language": analysed.record.language,
            }
            row = sentence_place(analysed, number, sentence) | parsed
            yield Carrying(row, input_columns(analysed)).flat()


def _chosen_format(name: str, given: str | None, best: int | None) -> OutputFormat:
    usual = OutputFormat.brackets if best is None else OutputFormat.jsonl
    form = OutputFormat(given) if given else OutputFormat.for_name(name) or usual
    if best is not None:
        check_best(best)
        if form is not usual:
            raise ConfigError("--best writes JSONL. Give --format jsonl, or --output FILE.jsonl.")
    if form is OutputFormat.spacy and not name:
        raise ConfigError("--format spacy is binary. Give --output FILE.spacy, or --output DIR/.")
    return form


def _checked_outputs(
    source: str | None,
    name: str,
    folder: ShardFolder | None,
    rejects: PathLike | None,
    guessed: OutputFormat | None,
) -> Path | None:
    """Check that all may be written, and return the file for rejects."""
    if source:
        check_outside(source, name, rejects)
    if folder:
        check_writable(Path(name, REJECTS_NAME))
    elif name:
        check_apart(name, source, rejects)
        if guessed:
            guessed.kind.check_suffix(name)
    if rejects is None and name and not is_stream(name):
        rejects = Path(name, REJECTS_NAME) if folder else f"{name}.{REJECTS_NAME}"
    rejects_file = None if rejects is None else Path(rejects)
    with forcing():  # The other checks come first, and then one refusal names all the files.
        REJECTS.check_output(rejects_file, source)
    if not folder:
        check_all_replaceable(filter(None, (name, rejects_file)))
    elif rejects_file and objection_to(rejects_file):
        check_all_replaceable([rejects_file, *folder.files()])
    return rejects_file


@dataclass
class Run:
    items: Iterable[Item]
    parse: Callable[[Iterable[Batch]], Iterator[Parsed]]
    format: OutputFormat
    rejects: RejectLog
    records: int = 0
    sentences: int = 0
    kept_shards: int = 0

    def to_stream(self) -> None:
        for data in self._whole_output():
            sys.stdout.write(as_shown(data.decode(), sys.stdout))
            sys.stdout.flush()

    def to_file(self, path: PathLike) -> None:
        with replacing_output(path) as file:
            for data in self._whole_output(str(path)):
                file.write(data)

    def to_shards(self, folder: ShardFolder, settings: Mapping[str, Any]) -> None:
        with folder.claimed(settings):
            dumps: list[bytes] = []
            rejects: list[Reject] = []
            for parsed in self._parsed(self._unfinished(folder)):
                dumps.append(parsed.data)
                rejects += parsed.rejects
                if parsed.completes:
                    data = b"".join(joined(self.format, dumps, f"shard{folder.suffix}"))
                    folder.write(parsed.completes, data, rejects)
                    dumps, rejects = [], []

    def _unfinished(self, folder: ShardFolder) -> Iterator[Batch]:
        shards = 0
        for shard, items in cut_into_shards(self.items):
            shards += 1
            if (rejects := folder.finished(shard)) is None:
                yield from cut_into_batches(shard, items)
            else:
                self.kept_shards += 1
                self.rejects.add(rejects)
        folder.check_end(shards)

    def _whole_output(self, name: str = "") -> Iterable[bytes]:
        batches = (b for shard in cut_into_shards(self.items) for b in cut_into_batches(*shard))
        return joined(self.format, (parsed.data for parsed in self._parsed(batches)), name)

    def _parsed(self, batches: Iterable[Batch]) -> Iterator[Parsed]:
        with progress_bar(description="Parsing") as bar:
            for parsed in self.parse(batches):
                self.records += parsed.records
                self.sentences += parsed.sentences
                self.rejects.add(parsed.rejects)
                yield parsed
                bar.set_postfix_str(f"{self.records:,} records", refresh=False)
                bar.update(parsed.sentences)
