"""`._.clauses`, on a Doc or a Span."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH, TAG
from spacy.tokens import Doc, Span, Token

from ...queries import clauses as core
from ..codec import TREES
from ..passages import read_passages
from ..sentences import is_leaf

_ANALYSIS: Any = [ORTH, TAG, HEAD, DEP]


class Clause:
    """docs/clauses.md describes the fields."""

    __slots__ = ("_clause", "_doc", "_positions", "is_asserted", "is_negated", "is_passive")

    def __init__(self, doc: Doc, positions: Sequence[int], clause: core.Clause) -> None:
        self._doc, self._positions, self._clause = doc, positions, clause
        self.is_negated, self.is_passive = clause.is_negated, clause.is_passive
        self.is_asserted = clause.is_asserted

    def _span(self, part: core.Part) -> Span:
        start, end = part.span
        return Span(self._doc, self._positions[start], self._positions[end - 1] + 1)

    @property
    def verb(self) -> Token | None:
        return None if (verb := self._clause.verb) is None else self._doc[self._positions[verb]]

    @property
    def predicate(self) -> str | None:
        return self._clause.predicate

    @property
    def subject(self) -> Span | None:
        return self._span(part) if (part := self._clause.subject) else None

    @property
    def object(self) -> Span | None:
        return self._span(part) if (part := self._clause.object) else None

    @property
    def agent(self) -> Span | None:
        return self._span(part) if (part := self._clause.agent) else None

    @property
    def others(self) -> list[Span]:
        return [*map(self._span, self._clause.others)]

    @property
    def within(self) -> "Clause | None":
        above = self._clause.within
        return Clause(self._doc, self._positions, above) if above else None

    @property
    def text(self) -> str | None:
        return self._clause.text

    @property
    def _key(self) -> tuple[Doc, int]:
        return self._doc, self._positions[self._clause.position]

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Clause) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        marks = f"is_negated={self.is_negated}, is_asserted={self.is_asserted}"
        return f"Clause({self.text or self.predicate!r}, {marks})"


class _Found(NamedTuple):
    """A Doc's clauses with their sentences' positions, and what it held when they were read."""

    state: tuple[Any, int]
    analysis: np.ndarray
    clauses: list[tuple[Sequence[int], core.Clause]]


# A Span's clauses hang on what comes before it, such as an open quotation, so all are found once.
_found: WeakKeyDictionary[Doc, dict[str, _Found]] = WeakKeyDictionary()


def _all_clauses(doc: Doc, prefix: str) -> list[tuple[Sequence[int], core.Clause]]:
    placed = read_passages(doc, prefix)
    found = zip(placed, core.find_clauses([pair[1] for pair in placed], doc.lang_), strict=True)
    return [(positions, clause) for (positions, _), listed in found for clause in listed]


def clauses(item: Doc | Span, prefix: str) -> list[Clause]:
    """A Span has the clauses whose verbs lie in it."""
    if not any(map(is_leaf, item)):
        return []
    if isinstance(item, Doc):
        return [Clause(item, *pair) for pair in _all_clauses(item, prefix)]
    doc = item.doc
    known, state = _found.setdefault(doc, {}), (TREES.find(doc, prefix), len(doc))
    found = known.get(prefix)
    rows = item.to_array(_ANALYSIS)  # type: ignore[attr-defined]
    if not (
        found and found.state == state and (found.analysis[item.start : item.end] == rows).all()
    ):
        found = known[prefix] = _Found(state, doc.to_array(_ANALYSIS), _all_clauses(doc, prefix))
    start, end = (
        search(found.clauses, at, key=lambda pair: pair[0][pair[1].position])
        for search, at in ((bisect_left, item.start), (bisect_right, item.end - 1))
    )
    return [Clause(doc, *pair) for pair in found.clauses[start:end]]
