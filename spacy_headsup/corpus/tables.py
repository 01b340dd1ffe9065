"""CSV and TSV as spreadsheets and scripts save them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from statistics import median_high
from typing import NamedTuple

from ..errors import InputError
from .records import (
    MAX_RECORD_CHARS,
    TOO_LONG,
    Item,
    Lookahead,
    Record,
    Reject,
    no_such_field,
    same_name,
)

_DELIMITERS = ",;\t|"
_SAMPLED_LINES, _SAMPLED_CHARS, _SNIFFED_LINES = 200, 20_000, 20
_RUNAWAY = f"{TOO_LONG} Or is a quote not closed?"


class Row(NamedTuple):
    line: int
    cells: list[str]
    problem: str = ""


class Header(NamedTuple):
    delimiter: str
    line: int
    names: list[str]
    column: int


def read_table(file: str, lines: Lookahead[str], field: str, usual: str) -> Iterator[Item]:
    """Read the column with this name or, in a table without a header, this number."""
    # The limit is the whole process's, and its default is below a long article.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    sample = list(lines.head(_SAMPLED_LINES))
    if not any(line.strip() for line in sample):
        return
    header = _find_header(file, sample, field, usual)
    names, width = distinct_names(header.names), len(header.names)
    for line, cells, problem in _rows(lines, header.delimiter, width):
        if line <= header.line or (header.line and _trimmed(cells) == header.names):
            continue  # A title, or the header again where tables were joined.
        if problem == _RUNAWAY:  # There is no telling where the next row starts.
            raise InputError(file, problem, line)
        if problem:
            yield Reject(file, line, problem)
        elif len(cells) <= header.column or len(_trimmed(cells)) > width:
            problem = f"the row has {len(cells)} cells, and the table has {width} columns."
            yield Reject(file, line, f"{problem} Put quotes round text with {header.delimiter!r}.")
        else:
            fields = dict(zip(names, cells + [""] * width, strict=False))
            text, name = cells[header.column], names[header.column]
            yield Record(file=file, line=line, text=text, fields=fields, text_field=name)


def _trimmed(cells: Sequence[str]) -> list[str]:
    """Drop padding, and the empty cells that a spreadsheet adds at the end."""
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def distinct_names(names: Sequence[str]) -> list[str]:
    return [
        name if name and name not in names[:index] else f"{name or 'column'}_{index + 1}"
        for index, name in enumerate(names)
    ]


def _find_header(file: str, sample: Sequence[str], field: str, usual: str) -> Header:
    """Find the first row that names the column. Its delimiter is the table's."""
    delimiters = "".join(dict.fromkeys(usual + _DELIMITERS))
    lines = [line[:_SAMPLED_CHARS] for line in sample]
    split = ((at, sep, _split(line, sep)) for at, line in enumerate(lines) for sep in delimiters)
    naming = [row for row in split if _names_column(row[2], field)]
    # A title may be the column's name alone, so a row of several cells comes first.
    for at, delimiter, cells in sorted(naming, key=lambda row: len(row[2]) == 1):
        names = _trimmed(cells)
        if _starts_table(lines, at, delimiter, len(names)):
            columns = [column for column, name in enumerate(names) if same_name(name, field)]
            if len(columns) > 1:
                problem = f"{len(columns)} columns are called {field!r}. Rename all but one."
                raise InputError(file, problem, at + 1)
            # One column has no delimiter, so its commas are text.
            return Header(delimiter if len(cells) > 1 else "\t", at + 1, names, columns[0])

    sniffer, delimiter = csv.Sniffer(), usual
    sniffer.preferred = list(delimiters)
    with suppress(csv.Error):
        last = "\n".join([line for line in lines if line.strip()][1:][-_SNIFFED_LINES:] or lines)
        delimiter = sniffer.sniff(last[:_SAMPLED_CHARS], delimiters).delimiter
    rows = [row.cells for row in _rows(sample, delimiter)]
    width = median_high(map(len, rows or [[]]))
    if field.isdecimal() and 0 < int(field) <= width:
        return Header(delimiter, 0, [""] * width, int(field) - 1)
    likely = next((cells for cells in rows if len(_trimmed(cells)) == width), [])
    raise no_such_field(file, "column", field, likely, " Without a header, give its number.")


def _names_column(cells: Sequence[str], field: str) -> bool:
    # A small number is a column's place, not a row's id, unless all the columns are numbered.
    is_place = field.isdecimal() and int(field) <= len(cells) and not "".join(cells).isdecimal()
    return any(same_name(cell, field) for cell in cells) and not is_place


def _starts_table(lines: Sequence[str], at: int, delimiter: str, width: int) -> bool:
    """Tell a header from a row of data with a cell that merely equals the column's name."""
    above = next((line for line in reversed(lines[:at]) if _trimmed(_split(line, delimiter))), "")
    is_prose = f"{delimiter} " in above and f"{delimiter} " not in lines[at]
    # Notes such as "Author,Bo" are as wide as a table of two columns, but stand apart from it.
    is_note = width == 2 and above != lines[at - 1] and all(lines[at + 1 : at + 2])
    filled = 1 + sum(bool(cell.strip()) for cell in _split(above, delimiter)[1:])
    return filled < max(width, 2) or is_prose or is_note


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _rows(lines: Iterable[str], delimiter: str, width: int = 0) -> Iterator[Row]:
    """Yield the rows that are not blank. A stray quote costs its own row, and no other."""
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while pair := again.popleft() if again else next(numbered, None):
            taken.append(pair)
            yield pair[1].rstrip(" ") + "\n"

    is_tabbed = delimiter == "\t"
    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            cells, problem = next(reader), ""
        except StopIteration:
            return
        except csv.Error:
            cells, problem = [], "a quote is not closed, or one inside a cell is not doubled."
        number, line = taken[0]
        # Lines that are each a whole row were joined by two quotes that are only text.
        are_rows = width > 1 and all(text.count("\t") == width - 1 for _, text in taken if text)
        swallowed_rows = is_tabbed and len(taken) > 1 and are_rows
        if problem or swallowed_rows:
            again.extendleft(reversed(taken[1:]))
            if len(line) > MAX_RECORD_CHARS:
                problem = TOO_LONG
            elif is_tabbed:  # Scripts write TSV with no quoting, so a quote is just text.
                cells, problem = line.split("\t"), ""
            elif sum(len(text) + 1 for _, text in taken) > MAX_RECORD_CHARS:
                problem = _RUNAWAY
        if problem or _trimmed(cells):
            yield Row(number, cells, problem)
