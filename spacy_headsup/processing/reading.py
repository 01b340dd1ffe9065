"""From a file, a folder or standard input to records, in whichever format."""

import os
import re
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from ..corpus.headings import with_guessed_headings
from ..corpus.jsonl import parse_object, read_jsonl
from ..corpus.layout import FRONT_MATTER
from ..corpus.left_out import LeftOut
from ..corpus.plain import Lines, read_plain
from ..corpus.records import MAX_RECORD_CHARS, TOO_LONG, Item, Lookahead, Record, Reject, characters
from ..corpus.tables import read_table
from ..corpus.texts import Texts, read_texts
from ..corpus.tokenised import read_tokens
from ..errors import ConfigError, HeadsupWarning, InputError
from ..formats.brackets import read_treebank_words
from ..formats.conllu import is_conllu_row, read_conllu_words
from ..formats.jsonl import stored_record
from ..formats.rejects import is_list_of_rejects
from ..io.outputs import has_receipt
from ..io.reading import (
    STDIN,
    PathLike,
    display_name,
    list_files,
    opened,
    read_bytes,
    read_lines,
    suffix_of,
)


class InputFormat(StrEnum):
    text = "text"
    markdown = "markdown"
    html = "html"
    docx = "docx"
    pdf = "pdf"
    subtitles = "subtitles"
    tokens = "tokens"
    jsonl = "jsonl"
    csv = "csv"
    tsv = "tsv"
    conllu = "conllu"
    docbin = "docbin"
    treebank = "treebank"


_SUFFIXES = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".qmd", ".rmd"], InputFormat.markdown),
    **dict.fromkeys([".html", ".htm", ".xhtml"], InputFormat.html),
    **dict.fromkeys([".srt", ".vtt"], InputFormat.subtitles),
    **dict.fromkeys([".tok", ".tokens"], InputFormat.tokens),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], InputFormat.jsonl),
    **dict.fromkeys([".tsv", ".tab"], InputFormat.tsv),
    **dict.fromkeys([".conllu", ".conll"], InputFormat.conllu),
    **dict.fromkeys([".mrg", ".mrg_strict", ".psd", ".ptb", ".tree", ".gld"], InputFormat.treebank),
    ".docx": InputFormat.docx,
    ".pdf": InputFormat.pdf,
    ".csv": InputFormat.csv,
    ".spacy": InputFormat.docbin,
}
_FIRST_BYTES = {b"%PDF": InputFormat.pdf, b"PK\3\4": InputFormat.docx}
MAX_PACKED_BYTES = 200_000_000
_UNREAD = {
    **dict.fromkeys([".xlsx", ".xls", ".ods", ".parquet"], "Save the table as CSV."),
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pages"], "Save it as .docx or as plain text."),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"], "Unpack it first."),
}
# Two or more opening brackets, with or without labels, and then a word.
_TREE_START = re.compile(r"(?:\(\s*+[^\s()]*+\s*+){2,}+[^\s()]")
_PAGE_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])", re.IGNORECASE)
_SUBTITLES_START = re.compile(r"\s*(WEBVTT\b|(\d+\s+)?\d+:[\d:]+[.,]\d+ *--> *\d+:\d)")

# A file, a folder or `-`, or else the texts themselves.
Source = PathLike | Texts


@dataclass(frozen=True)
class Reading:
    """How to read the input."""

    input_format: InputFormat | None = None
    lines: Lines = Lines.auto
    field: str = "text"
    encoding: str | None = None
    # Of bracketed trees. By default it is told from each file's first ones.
    dialect: str | None = None

    def __post_init__(self) -> None:
        vars(self)["field"] = str(self.field)  # A DataFrame's columns may be numbers.
        try:  # Python programs give these two as strings.
            vars(self)["lines"] = Lines(self.lines)
            vars(self)["input_format"] = self.input_format and InputFormat(self.input_format)
        except ValueError as error:
            raise ConfigError(f"{error}. docs/corpora.md lists the values.") from None


DocBinReader = Callable[[str], Iterator[Item]]


def path_of(source: Source) -> str | None:
    return str(source) if isinstance(source, str | os.PathLike) else None


def input_files(source: str, left_out: LeftOut) -> list[str]:
    if source == STDIN or not Path(source).is_dir():
        return [source]
    found = list_files(source, left_out)
    files = [str(file) for file in found if not is_list_of_rejects(file)]
    left_out["our lists of rejects"] += len(found) - len(files)
    return files


def read_records(
    source: str, reading: Reading, read_docbin: DocBinReader, left_out: LeftOut | None = None
) -> Iterator[Item]:
    """Stream the records. In a folder, a file that cannot be read is one more reject."""
    is_folder = source != STDIN and Path(source).is_dir()
    number, left_out = 0, LeftOut() if left_out is None else left_out
    for path in input_files(source, left_out):
        try:
            for item in _read_file(path, reading, read_docbin, left_out):
                number += 1
                if characters(item) > MAX_RECORD_CHARS:
                    item = Reject(item.file, item.line, TOO_LONG)
                elif isinstance(item, Record) and item.fields is None:
                    place = {"id": number, "file": name_within(path, source), "line": item.line}
                    item = replace(item, fields={**place, "text": item.text})
                yield item
        except InputError as error:
            if not is_folder:
                raise
            yield Reject(display_name(path), error.line, error.problem)


def read_given(texts: Texts, reading: Reading) -> Iterator[Item]:
    for item in read_texts(texts, reading.field):
        if characters(item) > MAX_RECORD_CHARS:
            yield Reject(item.file, item.line, TOO_LONG)
        elif reading.lines is Lines.sentence and isinstance(item, Record):
            yield replace(item, is_one_sentence=True)
        else:
            yield item


def name_within(path: PathLike, source: str) -> str:
    """Return a file's name below the input's folder."""
    file = Path(path)
    is_below = file != Path(source) and file.is_relative_to(source)
    return display_name(str(file.relative_to(source)) if is_below else file.name)


def _open_lines(path: str, reading: Reading) -> tuple[InputFormat, Lookahead[str], deque[Reject]]:
    """Return a file's format and lines, and a queue of the JSONL lines that were not text."""
    suffix = suffix_of(path)
    if suffix in _UNREAD and reading.input_format is None:
        raise InputError(path, f"{suffix} files are not read. {_UNREAD[suffix]}")
    known = reading.input_format or _SUFFIXES.get(suffix) or _by_first_bytes(path)
    damaged: deque[Reject] = deque()
    skip = (lambda error: damaged.append(Reject.of(error))) if known is InputFormat.jsonl else None
    lines = Lookahead(read_lines(path, reading.encoding, skip, partial(_declared, known)), len)
    if known is None and reading.lines is Lines.auto:
        known = _sniff(lines)
    return known or InputFormat.text, lines, damaged


def _by_first_bytes(path: str) -> InputFormat | None:
    if path == STDIN:
        return _FIRST_BYTES.get(sys.stdin.buffer.peek(4)[:4])  # type: ignore[union-attr]
    if not Path(path).is_file():  # Opening a pipe would use it up.
        return None
    with opened(path) as file:
        return _FIRST_BYTES.get(file.peek(4)[:4])


def _declared(known: InputFormat | None, head: bytes) -> str | None:
    if known is InputFormat.html or (not known and _PAGE_START.match(head[:999].decode("latin-1"))):
        from ..corpus.html import declared_encoding

        return declared_encoding(head)
    return None


def _sniff(lines: Lookahead[str]) -> InputFormat | None:
    """Recognise the formats that no prose looks like."""
    if _PAGE_START.match(start := " ".join(line[:200] for line in lines.head(9))):
        return InputFormat.html
    if _SUBTITLES_START.match(start):
        return InputFormat.subtitles
    if FRONT_MATTER.match("\n".join(lines.head(100))):
        return InputFormat.markdown
    stripped = (line.strip()[:MAX_RECORD_CHARS] for line in lines.head(100))
    sample = [line for line in stripped if line and not line.startswith(("#", "*", "<", ";"))]
    if not sample:
        return None
    if is_conllu_row(sample[0]):
        return InputFormat.conllu
    mostly_brackets = 2 * sum(line[0] == "(" for line in sample) > len(sample)
    first_tree = " ".join(sample[next((n for n, s in enumerate(sample) if s[0] == "("), 0) :])
    if mostly_brackets and _TREE_START.match(first_tree):
        return InputFormat.treebank
    with suppress(ValueError):
        parse_object(sample[0])
        return InputFormat.jsonl
    return None


def _read_document(
    path: str, kind: InputFormat, lines: Iterable[str], left_out: LeftOut
) -> Iterable[Record]:
    """These formats are read whole, by libraries that are imported only when they are needed."""
    name = display_name(path)
    if kind in (InputFormat.html, InputFormat.markdown):
        from ..corpus.html import read_html, whole_text
        from ..corpus.markdown import read_markdown

        read = read_html if kind is InputFormat.html else read_markdown
        return read(name, whole_text(name, lines), left_out)
    data = read_bytes(
        path, MAX_PACKED_BYTES, f"it is over {MAX_PACKED_BYTES:,} bytes long. Split it."
    )
    if kind is InputFormat.docx:
        from ..corpus.word import read_word

        return read_word(name, data, left_out)
    from ..corpus.pdf import read_pdf

    return read_pdf(name, data, left_out)


def _read_file(
    path: str, reading: Reading, read_docbin: DocBinReader, left_out: LeftOut
) -> Iterator[Item]:
    kind, lines, damaged = _open_lines(path, reading)
    name = display_name(path)
    items: Iterator[Item]
    match kind:
        case InputFormat.text:
            unquote = reading.input_format is None and reading.lines is Lines.auto
            items = read_plain(name, lines, reading.lines, unquote)
        case InputFormat.markdown | InputFormat.html | InputFormat.docx | InputFormat.pdf:
            items = with_guessed_headings(_read_document(path, kind, lines, left_out))
        case InputFormat.subtitles:
            from ..corpus.subtitles import read_subtitles

            items = read_subtitles(name, lines, left_out)
        case InputFormat.tokens:
            items = read_tokens(name, lines)
        case InputFormat.jsonl:
            items = read_jsonl(name, lines, reading.field, stored_record)
        case InputFormat.csv | InputFormat.tsv:
            items = read_table(name, lines, reading.field, "," if kind == "csv" else "\t")
        case InputFormat.conllu:
            items = read_conllu_words(name, lines)
        case InputFormat.treebank:
            items = read_treebank_words(name, lines, reading.dialect)
            if has_receipt(path):  # Our brackets do not mark their text's headings.
                items = with_guessed_headings(items)
        case InputFormat.docbin:
            items = read_docbin(path)
    if reading.lines is Lines.sentence or kind is InputFormat.tokens:
        items = _counting_blanks(name, items, kind in (InputFormat.text, InputFormat.tokens))
    for item in items:
        while damaged and (damaged[0].line or 0) < (item.line or 0):
            yield damaged.popleft()
        if reading.lines is Lines.sentence and isinstance(item, Record):
            item = replace(item, is_one_sentence=True)
        yield item
    yield from damaged


def _counting_blanks(file: str, items: Iterator[Item], by_line: bool) -> Iterator[Item]:
    """Where a tree is expected for each line or record, tell of those that have none."""
    blanks = line = 0
    for item in items:
        blanks += ((item.line or 0) - line - 1) * by_line
        blanks += isinstance(item, Record) and not item.text.strip()
        line = item.line or 0
        yield item
    if blanks:
        what = "line" if by_line else "record"
        message = f"{file}: {blanks:,} blank {what}(s) got no tree, so later trees do not match"
        warnings.warn(f"{message} its {what}s in number.", HeadsupWarning, stacklevel=2)
