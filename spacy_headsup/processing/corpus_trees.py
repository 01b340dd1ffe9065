"""A corpus's trees: those that it holds already, and for the rest, a parser's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..corpus.left_out import LeftOut
from ..corpus.records import (
    JSONL_KEY,
    Item,
    Record,
    Reject,
    characters,
    in_groups,
    same_name,
)
from ..errors import HeadsupError, InputError
from ..formats.analysed import Analysed
from ..formats.brackets import of_treebank
from ..formats.docbin import of_docbin
from ..formats.jsonl import of_jsonl
from ..io.reading import display_name
from ..progress import progress_bar
from .batches import BATCH_CHARS, SHARD_RECORDS, BatchParser
from .inputs import Corpus
from .options import ParserOptions
from .pipelines import Pipelines
from .reading import input_files, name_within


@dataclass
class CorpusTrees:
    """A stream. A parser is loaded only if some record needs it."""

    corpus: Corpus
    options: ParserOptions
    # Whether a treebank's trees keep their empty elements and their spelling.
    uncleaned: bool = False
    rejected: int = 0
    # What `parsed` gave for this corpus before. With it, nothing is read or parsed again.
    kept: Iterable[Analysed | Reject] | None = None
    _files: set[str] = field(default_factory=set)

    @cached_property
    def pipelines(self) -> Pipelines:
        return Pipelines(self.options)

    def __iter__(self) -> Iterator[Analysed]:
        items = self.parsed(self.pipelines) if self.kept is None else self.kept
        for number, item in enumerate(items, 1):
            if isinstance(item, Reject):
                self._files.add(item.file)
                self.rejected += 1
                item.warn()
            else:
                self._files.add(item.record.file)
                place = _place(item, number, self.corpus) | {"language": item.record.language}
                yield replace(item, place=place)

    def empty_files(self) -> list[str]:
        """Once the stream has ended, name the files that held no text."""
        source = self.corpus.source
        every = input_files(source, LeftOut()) if Path(source).is_dir() else []
        return [name_within(f, source) for f in every if display_name(f) not in self._files]

    def parsed(
        self, pipelines: Pipelines, batch_chars: int = BATCH_CHARS
    ) -> Iterator[Analysed | Reject]:
        parser = BatchParser(pipelines)
        read = (
            stored_trees(item, self.uncleaned) or item for item in pipelines.records(self.corpus)
        )
        stream = pipelines.served(read, may_be_blank=self.corpus.is_in_memory)
        with progress_bar(description="Reading") as bar:
            for items in in_groups(stream, _characters, SHARD_RECORDS, batch_chars):
                with parser.parsed([i for i in items if isinstance(i, Record)]) as results:
                    parsed = iter([r if isinstance(r, Reject) else r[0] for r in results])
                for item in items:
                    result = next(parsed) if isinstance(item, Record) else item
                    bar.update(len(result.sentences) if isinstance(result, Analysed) else 0)
                    yield result


def _place(analysed: Analysed, number: int, corpus: Corpus) -> dict[str, Any]:
    """What we have parsed before still names the file that it came from."""
    record, fields = analysed.record, analysed.record.fields or {}
    record_id = next((value for key, value in fields.items() if same_name(key, "id")), number)
    if corpus.is_in_memory:
        return {"id": record_id}
    if analysed.has_our_fields and (JSONL_KEY in fields or record.doc_bytes):
        return {key: fields[key] for key in ("file", "id", "line")}
    return {"file": name_within(record.file, corpus.source), "id": record_id, "line": record.line}


def placed(items: Iterable[Item], corpus: Corpus) -> Iterator[Item]:
    """Give each of the corpus's records its place, before they are parsed apart."""
    for number, item in enumerate(items, 1):
        if isinstance(item, Record):
            item = replace(item, place=_place(Analysed(item, []), number, corpus))
        yield item


def stored_trees(item: Item, uncleaned: bool) -> Analysed | Reject | None:
    if isinstance(item, Reject):
        return item
    if item.written:
        return of_treebank(item, uncleaned)
    try:
        return of_jsonl(item) if item.doc_bytes is None else of_docbin(item)
    except HeadsupError as error:
        problem = error.problem if isinstance(error, InputError) else str(error)
        return Reject(item.file, item.line, problem)


def _characters(item: Item | Analysed) -> int:
    return characters(item.record if isinstance(item, Analysed) else item)
