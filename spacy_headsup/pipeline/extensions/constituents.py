"""The extensions. All are getters, so a Doc holds only its SpanGroup."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token

from ...errors import NonConstituentError
from ...trees import Node, to_brackets
from ...trees.brackets import leaf_brackets
from ..codec import TREES, PlacedTree, read_nodes, read_subtree
from ..groups import StoredSentence, register_getters
from ..sentences import is_leaf
from .chunks import chunks
from .clauses import clauses
from .heads import grammar_head, head_word
from .probability import probability
from .queries import complexity, matches, search
from .spans import LabelledSpan
from .unlabelled import warn_if_unlabelled

if TYPE_CHECKING:
    import nltk


@dataclass(frozen=True)
class Constituent:
    """A phrase or a single token, by its leaves in its sentence's tree."""

    doc: Doc
    sentence: StoredSentence
    span: tuple[int, int]

    def _in_doc(self, span: tuple[int, int]) -> Span:
        self.sentence.check_kept(span[0], span[1] - 1)
        positions = self.sentence.positions
        nodes, tags, _ = read_nodes(self.sentence, self.sentence.outline.equal(span))
        first, last = positions[span[0]], positions[span[1] - 1]
        label = nodes[0].label if nodes else tags.get(span[0]) or self.doc[first].tag_
        return LabelledSpan(self.doc, first, last + 1, label)

    @property
    def _nodes(self) -> list[Node]:
        return read_nodes(self.sentence, self.sentence.outline.equal(self.span)).nodes

    def _subtree(self) -> PlacedTree | str:
        self.sentence.check_kept(*range(*self.span))
        indices = self.sentence.outline.within(self.span)
        return read_subtree(self.sentence, indices, range(*self.span))

    @property
    def labels(self) -> tuple[str, ...]:
        warn_if_unlabelled(self.sentence, stacklevel=4)
        return tuple(node.label for node in self._nodes)

    @property
    def functions(self) -> tuple[str, ...]:
        warn_if_unlabelled(self.sentence, stacklevel=4)
        return tuple(dict.fromkeys(role for node in self._nodes for role in node.functions))

    @property
    def _word(self) -> str:
        return self.doc[self.sentence.positions[self.span[0]]].text

    @property
    def confidence(self) -> float:
        return next((node.confidence for node in self._nodes), 1.0)

    @property
    def parse_string(self) -> str:
        if isinstance(found := self._subtree(), str):
            return leaf_brackets(found, self._word)
        return to_brackets(found.tree, functions=found.shows_functions)

    @property
    def tree(self) -> "nltk.Tree":
        from ...render import notebook

        if isinstance(found := self._subtree(), str):
            return notebook.Tree(found, [self._word])
        return notebook.drawable(found.tree, functions=found.shows_functions)

    @property
    def constituents(self) -> Iterator[Span]:
        return iter([self._in_doc(span) for span in self.sentence.outline.descendants(self.span)])

    @property
    def children(self) -> Iterator[Span]:
        return iter([self._in_doc(span) for span in self.sentence.outline.children[self.span]])

    @property
    def parent(self) -> Span | None:
        span = self.sentence.outline.parents[self.span]
        return span and self._in_doc(span)


def _of_white_space(name: str) -> Any:
    """White space is in no tree, though a sentencizer can make a sentence of it."""
    if name == "tree":
        from ...render import notebook

        return notebook.Tree("", [])
    empty = {"labels": (), "functions": (), "parse_string": "", "parent": None, "confidence": 1.0}
    return empty.get(name, iter(()))


def _get(name: str, prefix: str, item: Span | Token) -> Any:
    doc = item.doc
    positions = (
        range(item.i, item.i + 1) if isinstance(item, Token) else range(item.start, item.end)
    )
    first = next((at for at in positions if is_leaf(doc[at])), None)
    if first is None:
        return _of_white_space(name)
    last = next(at for at in reversed(positions) if is_leaf(doc[at]))
    sentence = TREES.sentence_at(doc, prefix, first)
    span = bisect_left(sentence.positions, first), bisect_left(sentence.positions, last) + 1
    if span not in sentence.outline.parents:
        raise NonConstituentError(
            f"{item.text[:80]!r} is not a constituent. Start from a sentence, and go down "
            "through ._.children or ._.constituents."
        )
    sentence.check_kept(span[0], span[1] - 1)
    return getattr(Constituent(doc, sentence, span), name)


_METHODS: dict[str, Any] = {"search": search, "matches": matches, "chunks": chunks}
_VALUES: dict[str, Any] = {
    "clauses": clauses,
    "complexity": complexity,
    "probability": probability,
    "head_word": head_word,
    "grammar_head": grammar_head,
}


def _query(name: str, prefix: str, item: Doc | Span | Token) -> Any:
    return _VALUES[name](item, prefix) if name in _VALUES else partial(_METHODS[name], item, prefix)


def register_extensions(prefix: str = "", *, warn: bool = True) -> None:
    shared = "labels", "functions", "parse_string", "parent"
    names = {Token: shared, Span: (*shared, "tree", "children", "constituents", "confidence")}
    register_getters(_get, names, prefix, warn)
    of_docs = *_METHODS, "clauses", "complexity"
    queries = {Doc: of_docs, Span: (*of_docs, "probability", "head_word"), Token: ("grammar_head",)}
    register_getters(_query, queries, prefix, warn)


def register_on_import() -> None:
    """Let saved Docs be read with no pipeline."""
    # benepar fails on import if its names are taken, so where it is installed we wait to be asked.
    if find_spec("benepar") is None:
        register_extensions(warn=False)
