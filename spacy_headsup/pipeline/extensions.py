"""The `span._` and `token._` extensions. All are getters, so a Doc holds only its SpanGroup."""

import warnings
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token

from ..errors import HeadsupWarning, NonConstituentError
from ..trees import Node, Tree, to_brackets
from ..trees.brackets import leaf_brackets
from .sentences import is_leaf
from .stored import PlacedTree, find_group, tree_at

if TYPE_CHECKING:
    import nltk


@dataclass(frozen=True)
class Constituent:
    """A phrase or a single token, by its leaves in its sentence's tree."""

    doc: Doc
    placed: PlacedTree
    start: int
    end: int

    @classmethod
    def of(cls, item: Span | Token, prefix: str = "") -> "Constituent":
        doc = item.doc
        span = doc[item.i : item.i + 1] if isinstance(item, Token) else item
        leaves = [token.i for token in doc[span.start : span.end] if is_leaf(token)]
        if not leaves:
            raise NonConstituentError("White space is in no tree, and this span has nothing else.")
        placed = tree_at(find_group(doc, prefix), leaves[0])
        start = bisect_left(placed.positions, leaves[0])
        found = cls(doc, placed, start, start + len(leaves))
        if len(leaves) > 1 and not found._own_nodes:
            raise NonConstituentError(
                f"{span.text[:80]!r} is not a constituent. Start from a sentence, and go down "
                "through ._.children or ._.constituents."
            )
        return found

    @property
    def _own_nodes(self) -> list[Node]:
        return [node for node in self.placed.tree.nodes if node.span == (self.start, self.end)]

    def _span(self, start: int, end: int) -> Span:
        return Span(self.doc, *self.placed.doc_range(start, end))

    def _descendants(self) -> list[tuple[int, int]]:
        spans = {(leaf, leaf + 1) for leaf in range(self.start, self.end)}
        spans |= {
            n.span for n in self.placed.tree.nodes if self.start <= n.start < n.end <= self.end
        }
        return sorted(spans, key=lambda span: (span[0], -span[1]))

    @property
    def subtree(self) -> Tree | None:
        """Return the tree from this node down, or None for a bare word."""
        tree, start, end = self.placed.tree, self.start, self.end
        nodes = tuple(
            node._replace(start=node.start - start, end=node.end - start)
            for node in tree.nodes
            if start <= node.start and node.end <= end
        )
        return Tree(tree.tokens[start:end], nodes, tree.tags[start:end]) if nodes else None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(node.label for node in self._own_nodes)

    @property
    def confidence(self) -> float:
        return next((node.confidence for node in self._own_nodes), 1.0)

    @property
    def parse_string(self) -> str:
        if subtree := self.subtree:
            return to_brackets(subtree)
        return leaf_brackets(self.placed.tree.tags[self.start], self.placed.tree.tokens[self.start])

    @property
    def tree(self) -> "nltk.Tree":
        from ..render import notebook

        if subtree := self.subtree:
            return notebook.drawable(subtree)
        return notebook.Tree(
            self.placed.tree.tags[self.start], [self.placed.tree.tokens[self.start]]
        )

    @property
    def constituents(self) -> Iterator[Span]:
        return iter([self._span(*span) for span in self._descendants()])

    @property
    def children(self) -> Iterator[Span]:
        children, reached = [], self.start
        for start, end in self._descendants()[1:]:
            if start == reached:
                children.append(self._span(start, end))
                reached = end
        return iter(children)

    @property
    def parent(self) -> Span | None:
        for node in reversed(self.placed.tree.nodes):
            holds = node.start <= self.start and self.end <= node.end
            if holds and node.span != (self.start, self.end):
                return self._span(*node.span)
        return None


_TOKEN_EXTENSIONS = ("labels", "parse_string", "parent")
_SPAN_EXTENSIONS = (*_TOKEN_EXTENSIONS, "tree", "children", "constituents", "confidence")


def _get(name: str, prefix: str, item: Span | Token) -> Any:
    if name == "parent" and isinstance(item, Token) and not is_leaf(item):
        return None
    return getattr(Constituent.of(item, prefix), name)


def register_extensions(prefix: str = "", *, warn: bool = True) -> None:
    """Register the getters, and leave alone any name that another package has taken."""
    taken = set()
    for owner, names in ((Span, _SPAN_EXTENSIONS), (Token, _TOKEN_EXTENSIONS)):
        for name in names:
            if not owner.has_extension(prefix + name):
                owner.set_extension(prefix + name, getter=partial(_get, name, prefix))
            elif getattr(owner.get_extension(prefix + name)[2], "func", None) is not _get:
                taken.add(prefix + name)
    if taken and warn:
        warnings.warn(
            f"Another package owns the extensions {', '.join(sorted(taken))}. To get ours beside "
            'them, add the component with config={"prefix": "headsup_"}.',
            HeadsupWarning,
            stacklevel=2,
        )


def register_on_import() -> None:
    """Let saved Docs be read with no pipeline."""
    # benepar fails on import if its names are taken, so where it is installed we wait to be asked.
    if find_spec("benepar") is None:
        register_extensions(warn=False)
