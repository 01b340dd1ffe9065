"""A search's matches, and their outputs: a line or a row for each."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..queries.forest import ROOT, Kind, Place
from ..queries.patterns import Hit
from ..trees import Span, to_brackets
from ..trees.brackets import leaf_brackets
from .analysed import Analysed, Located
from .jsonl import json_line
from .kinds import MatchFormat

_CONTEXT = 40
_OF_A_MATCH = "text", "label", "start", "end", "file", "id", "line", "sentence", "language"


@dataclass(frozen=True)
class Match:
    within: Analysed
    sentence: Located
    hit: Hit

    def characters(self, place: Place | None = None) -> Span:
        """Where the match, or another node of its sentence, lies in the record's text."""
        return self.sentence.characters(*(place or self.hit.node).span(self.sentence.tree))

    def text(self, place: Place | None = None) -> str:
        return self.within.record.text[slice(*self.characters(place))]

    def node(self, place: Place) -> dict[str, Any]:
        start, end = self.within.record.in_file(*self.characters(place))
        label = place.label(self.sentence.tree)
        return {"text": self.text(place), "label": label, "start": start, "end": end}

    def to_dict(self) -> dict[str, Any]:
        more = {
            "nodes": {name: self.node(place) for name, place in self.hit.named.items()},
            "columns": self.within.columns,
        }
        return {
            **self.node(self.hit.node),
            **self.within.place,
            "sentence": self.text(Place(Kind.root, 0)),
            **{key: value for key, value in more.items() if value},
        }

    def to_brackets(self) -> str:
        tree, node = self.sentence.tree, self.hit.node
        if node.kind >= Kind.tag:
            return leaf_brackets(node.label(tree), tree.tokens[node.index])
        written = to_brackets(tree.subtree(node.index))
        return f"({ROOT} {written})" if node.kind == Kind.root else written


class Searched(NamedTuple):
    within: Analysed
    sentence: Located
    matches: list[Match]


def on_one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def match_line(match: Match, form: MatchFormat) -> str:
    if form is MatchFormat.jsonl:
        return json_line(match.to_dict())
    if form is MatchFormat.brackets:
        return match.to_brackets() + "\n"
    if form is MatchFormat.text:
        return on_one_line(match.text()) + "\n"
    text, place = match.within.record.text, match.within.place
    (start, end), (first, last) = match.characters(), match.sentence.characters()
    before = on_one_line(text[max(first, start - _CONTEXT) : start])
    after = on_one_line(text[end : min(last, end + _CONTEXT)])
    source = on_one_line(f"{place['file']}:{place['line']}")
    return f"{before:>{_CONTEXT}}[{on_one_line(match.text())}]{after:<{_CONTEXT}}  {source}\n"


def as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def match_rows(matches: Iterable[Match], names: Sequence[str]) -> Iterator[list[Any]]:
    """The rows wait on disk, because a later file may bring another column."""
    columns = dict[str, None]()
    with tempfile.TemporaryFile("w+") as waiting:
        for match in matches:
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
