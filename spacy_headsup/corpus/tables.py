"""CSV and TSV as spreadsheets and scripts save them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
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
_SAMPLED_LINES = 200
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
    # The limit is the process's own, and its default is below a long article.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    sample = list(lines.head(_SAMPLED_LINES))
    if not any(line.strip() for line in sample):
        return
    header = _find_header(file, sample, field, usual)
    names, width = _distinct(header.names), len(header.names)
    for line, cells, problem in _rows(lines, header.delimiter):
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
            yield Record(file, line, cells[header.column], fields)


def _trimmed(cells: Sequence[str]) -> list[str]:
    """Drop padding, and the empty cells that a spreadsheet adds at the end."""
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _distinct(names: Sequence[str]) -> list[str]:
    return [
        name if name and name not in names[:index] else f"{name or 'column'}_{index + 1}"
        for index, name in enumerate(names)
    ]


def _find_header(file: str, sample: Sequence[str], field: str, usual: str) -> Header:
    """Choose the delimiter and row that name the column, and that most rows below agree with."""
    tables = {d: list(_rows(sample, d)) for d in dict.fromkeys(usual + _DELIMITERS)}
    found: list[tuple[tuple[bool, int], Header]] = []
    for delimiter, rows in tables.items():
        for index, row in enumerate(rows):
            names = _trimmed(row.cells)
            if columns := [at for at, name in enumerate(names) if same_name(name, field)]:
                if len(columns) > 1:
                    problem = f"{len(columns)} columns are called {field!r}. Rename all but one."
                    raise InputError(file, problem, row.line)
                fitting = sum(len(below.cells) == len(row.cells) for below in rows[index:])
                header = Header(delimiter, row.line, names, columns[0])
                found.append(((len(names) > 1, fitting), header))
    if found:
        return max(found, key=lambda pair: pair[0])[1]

    def width(delimiter: str) -> int:
        widths = sorted(len(row.cells) for row in tables[delimiter]) or [0]
        return widths[len(widths) // 2]

    delimiter = max(tables, key=lambda d: (len({len(r.cells) for r in tables[d]}) == 1, width(d)))
    if field.isdecimal() and 0 < int(field) <= width(delimiter):
        return Header(delimiter, 0, [""] * width(delimiter), int(field) - 1)
    delimiter = max(tables, key=lambda d: (width(d) > 1, d == delimiter))
    likely = (
        row.cells for row in tables[delimiter] if len(_trimmed(row.cells)) == width(delimiter)
    )
    problem = no_such_field("column", field, next(likely, []))
    raise InputError(file, f"{problem} Without a header, give its number.")


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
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
        tabs = {text.count("\t") for _, text in taken}
        swallowed_rows = is_tabbed and len(taken) > 1 and len(tabs) == 1 and tabs != {0}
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
