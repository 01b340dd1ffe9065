"""A search's matches, and their outputs: a line or a row for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..queries.forest import ROOT, Kind, Place
from ..queries.patterns import Hit
from ..trees import Span, to_brackets
from ..trees.brackets import leaf_brackets
from .analysed import Analysed, Located
from .jsonl import json_line
from .kinds import MatchFormat
from .rows import Carrying, Row, input_columns, place_of, with_others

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

    def _cells(self) -> Row:
        sentence = self.text(Place(Kind.root, 0))
        language = {"language": self.within.place["language"]}
        return self.node(self.hit.node) | place_of(self.within) | {"sentence": sentence} | language

    def nested(self) -> Row:
        """Return its named nodes and the input's columns, as JSONL has them."""
        nodes = {name: self.node(place) for name, place in self.hit.named.items()}
        both = {"nodes": nodes, "columns": input_columns(self.within)}
        return {key: value for key, value in both.items() if value}

    def to_dict(self) -> Row:
        return self._cells() | self.nested()

    def to_row(self, names: Sequence[str]) -> Carrying:
        named = self.hit.named
        texts = {name: self.text(named[name]) if name in named else None for name in names}
        return Carrying(with_others(self._cells(), texts, "node_"), input_columns(self.within))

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


def match_header(names: Sequence[str]) -> list[str]:
    return list(with_others(dict.fromkeys(_OF_A_MATCH), dict.fromkeys(names), "node_"))
