"""Writing a search's matches: a line or a row for each."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..formats.outputs import LINE_ENDS, MATCHES, MatchFormat
from ..io.outputs import check_replaceable, write_or_print
from ..io.reading import suffix_of
from ..io.tables import write_table
from ..io.writing import check_apart, check_outside
from ..queries.forest import Kind, Place
from .search import Match, Search

_CONTEXT = 40
_OF_A_MATCH = "text", "label", "start", "end", "file", "id", "line", "sentence", "language"


def output_format(output: Path | None, given: MatchFormat | None, source: str) -> MatchFormat:
    """Choose the format, and check that the output may be written."""
    if output is None:
        return given or MatchFormat.text
    by_suffix = (
        form for form, kind in MATCHES.items() if suffix_of(output) in kind.suffixes.split()
    )
    form = given or next(by_suffix, MatchFormat.text)
    if given is None:
        MATCHES[form].check_suffix(output)
    check_outside(source, output)
    check_apart(output, source)
    check_replaceable(output)
    return form


def write_matches(search: Search, output: Path | None, form: MatchFormat) -> None:
    if form is MatchFormat.csv:
        write_table(_rows(search), output)
    else:
        write_or_print(output, search.once_checked(f"{_line(m, form)}\n" for m in search))


def on_one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _line(match: Match, form: MatchFormat) -> str:
    if form is MatchFormat.jsonl:
        return json.dumps(match.to_dict(), ensure_ascii=False).translate(LINE_ENDS)
    if form is MatchFormat.brackets:
        return match.to_brackets()
    if form is MatchFormat.text:
        return on_one_line(match.text())
    text, place = match.within.record.text, match.within.place
    (start, end), (first, last) = match.characters(), match.characters(Place(Kind.root, 0))
    before = on_one_line(text[max(first, start - _CONTEXT) : start])
    after = on_one_line(text[end : min(last, end + _CONTEXT)])
    source = on_one_line(f"{place['file']}:{place['line']}")
    return f"{before:>{_CONTEXT}}[{on_one_line(match.text())}]{after:<{_CONTEXT}}  {source}"


def as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _rows(search: Search) -> Iterator[list[Any]]:
    """The rows wait on disk, because a later file may bring another column."""
    names, columns = search.pattern.node_names, dict[str, None]()
    with tempfile.TemporaryFile("w+") as waiting:
        for match in search:
            columns |= dict.fromkeys(match.within.columns)
            print(json.dumps(match.to_dict()), file=waiting)
        header = list(_OF_A_MATCH)
        for prefix, name in [
            *(("node_", node) for node in names),
            *(("input_", column) for column in columns),
        ]:
            while name in header:
                name = prefix + name
            header.append(name)
        yield header
        waiting.seek(0)
        for row in map(json.loads, waiting):
            named = (row.get("nodes", {}).get(name, {}).get("text") for name in names)
            carried = map(row.get("columns", {}).get, columns)
            yield list(map(as_cell, [*map(row.get, _OF_A_MATCH), *named, *carried]))
