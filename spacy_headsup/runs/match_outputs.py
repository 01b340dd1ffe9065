"""Writing a search's matches: a line or a row for each, or a table of their frequencies."""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..corpus.records import same_name
from ..errors import ConfigError
from ..io.outputs import check_replaceable, write_or_print
from ..io.reading import suffix_of
from ..io.tables import write_table
from ..io.writing import check_apart, check_outside
from ..queries.forest import Kind, Place
from ..trees import is_word
from .outputs import LINE_ENDS, MATCHES, MatchFormat
from .searching import Match, Search

_CONTEXT = 40
_OF_A_MATCH = "text", "label", "start", "end", "file", "id", "line", "sentence"


def output_format(output: Path | None, given: MatchFormat | None, source: str) -> MatchFormat:
    """Choose the format, and check that the output may be written."""
    if output is None:
        return given or MatchFormat.text
    by_suffix = (own for own, kind in MATCHES.items() if suffix_of(output) in kind.suffixes.split())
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
        write_or_print(output, (f"{_line(match, form)}\n" for match in search))


def _on_one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _line(match: Match, form: MatchFormat) -> str:
    if form is MatchFormat.jsonl:
        return json.dumps(match.to_dict(), ensure_ascii=False).translate(LINE_ENDS)
    if form is MatchFormat.brackets:
        return match.to_brackets()
    if form is MatchFormat.text:
        return _on_one_line(match.text())
    text, place = match.within.record.text, match.within.place
    (start, end), (first, last) = match.characters(), match.characters(Place(Kind.root, 0))
    before = _on_one_line(text[max(first, start - _CONTEXT) : start])
    after = _on_one_line(text[end : min(last, end + _CONTEXT)])
    source = _on_one_line(f"{place['file']}:{place['line']}")
    return f"{before:>{_CONTEXT}}[{_on_one_line(match.text())}]{after:<{_CONTEXT}}  {source}"


def _cell(value: Any) -> Any:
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
            *(("node_", own) for own in names),
            *(("input_", own) for own in columns),
        ]:
            while name in header:
                name = prefix + name
            header.append(name)
        yield header
        waiting.seek(0)
        for row in map(json.loads, waiting):
            named = (row.get("nodes", {}).get(name, {}).get("text") for name in names)
            carried = map(row.get("columns", {}).get, columns)
            yield list(map(_cell, [*map(row.get, _OF_A_MATCH), *named, *carried]))


def frequencies(search: Search, by: str) -> Iterator[list[Any]]:
    """Count by something of each match, or by a group of the input, which has its own words."""
    of_a_match: dict[str, Callable[[Match], str]] = {
        "text": Match.text,
        "head": lambda own: own.text(own.hit.head_word),
        "label": lambda own: own.hit.node.label(own.sentence.tree),
    }
    for name in search.pattern.node_names:
        of_a_match.setdefault(name, partial(_named_text, name))
    counts, words, key_of, is_found = Counter[str](), Counter[str](), of_a_match.get(by), False
    for within, sentence, matches in search.sentences():
        places = within.columns | within.place
        found = [own for key, own in places.items() if not key_of and same_name(key, by)]
        is_found, group = is_found or bool(key_of or found), str(_cell(found[-1])) if found else ""
        words[group] += sum(map(is_word, sentence.tree.tokens))
        counts.update(_on_one_line(key_of(own)) if key_of else group for own in matches)
    if words and not is_found:
        raise ConfigError(
            f"--count-by takes text, head, label, file, a node that the pattern names, or a column "
            f"of the input. {by!r} is none of those."
        )
    yield [by, "matches", "words", "per_thousand_words"]
    for key in sorted(counts, key=lambda own: (-counts[own], own)) if key_of else words:
        total = words["" if key_of else key]
        yield [key, counts[key], total, round(1000 * counts[key] / total, 4) if total else None]


def _named_text(name: str, match: Match) -> str:
    return match.text(match.hit.named[name]) if name in match.hit.named else ""
