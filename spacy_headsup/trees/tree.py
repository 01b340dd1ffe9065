"""The tree type: half-open spans over tokens, in preorder."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, repeat, takewhile
from typing import NamedTuple

import numpy as np

from .arcs import Arcs

Span = tuple[int, int]

PHRASE_LABEL = "X"
WORD_TAG = "XX"


class Node(NamedTuple):
    start: int
    end: int
    label: str = PHRASE_LABEL
    confidence: float = 1.0
    # Its roles, such as SBJ.
    functions: tuple[str, ...] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end


# A node, or its fields.
NodeRow = tuple[int, int, str, float, tuple[str, ...]]


def as_nodes(rows: Iterable[NodeRow]) -> Iterator[Node]:
    """This takes a third of the time that calling Node does."""
    return map(tuple.__new__, repeat(Node), rows)  # type: ignore[arg-type]


def in_preorder(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """Sort nodes. Those over the same tokens keep their order, outermost first."""
    return tuple(sorted(nodes, key=lambda node: (node[0], -node[1])))


def crosses(first: Span, second: Span) -> bool:
    (a, b), (c, d) = first, second
    return a < c < b < d or c < a < d < b


def crossing_chart(length: int, spans: Iterable[Span]) -> np.ndarray:
    """Return `chart[start, end]`: whether that span crosses any of these."""
    chart = np.zeros((length + 1, length + 1), bool)
    for start, end in spans:
        chart[:start, start + 1 : end] = chart[start + 1 : end, end + 1 :] = True
    return chart


def span_within(positions: Sequence[int], span: Span) -> Span:
    """Return which of the ascending positions, such as a sentence's words, lie in the span."""
    return bisect_left(positions, span[0]), bisect_left(positions, span[1])


@dataclass(frozen=True)
class Tree:
    """Phrases over tokens. Preterminals are not nodes: `tags` has one for each token."""

    tokens: tuple[str, ...]
    nodes: tuple[Node, ...]
    tags: tuple[str, ...]
    # From a model or a file. `heads.with_arcs` gives those of the rules to a tree that has none.
    arcs: Arcs | None = None

    def __post_init__(self) -> None:
        if len(self.tags) != len(self.tokens):
            raise ValueError("A tree needs one tag for each token.")
        if self.arcs and len(self.arcs.heads) != len(self.tokens):
            raise ValueError("A tree's arcs need one head for each token.")
        if self.tokens and (not self.nodes or self.nodes[0].span != (0, len(self.tokens))):
            raise ValueError("A tree's first node must hold all of its tokens.")
        ends, previous_start = [len(self.tokens)], 0
        for start, end, _, _, _ in self.nodes:
            while ends[-1] <= start and len(ends) > 1:
                ends.pop()
            if not previous_start <= start < end <= ends[-1]:
                raise ValueError(f"The node {(start, end)} is empty, crossing or out of preorder.")
            ends.append(end)
            previous_start = start

    @classmethod
    def from_spans(cls, tokens: Sequence[str], spans: Iterable[Span]) -> "Tree":
        """Build an unlabelled tree. The root is added if it is missing."""
        distinct = {*spans, (0, len(tokens))} if tokens else set()
        nodes = in_preorder(Node(start, end) for start, end in distinct)
        return cls(tuple(tokens), nodes, (WORD_TAG,) * len(tokens))

    def __len__(self) -> int:
        return len(self.tokens)

    def inner_spans(self) -> set[Span]:
        """Return the spans that F1 counts: neither single tokens nor the whole sentence."""
        return {node.span for node in self.nodes if 1 < node.end - node.start < len(self)}

    def select(self, keep: Sequence[bool]) -> "Tree":
        """Return the tree over the kept tokens, without the nodes that become empty."""
        position = [0, *accumulate(map(int, keep))]
        nodes = tuple(
            Node(position[start], position[end], label, confidence, functions)
            for start, end, label, confidence, functions in self.nodes
            if position[start] < position[end]
        )
        tokens, tags = tuple(compress(self.tokens, keep)), tuple(compress(self.tags, keep))
        return Tree(
            tokens=tokens, nodes=nodes, tags=tags, arcs=self.arcs and self.arcs.select(keep)
        )

    def subtree(self, index: int) -> "Tree":
        """Return the node with this index, and all that is below it."""
        start, end = self.nodes[index].span
        below = takewhile(lambda node: node.start < end, self.nodes[index:])
        nodes = tuple(
            node._replace(start=node.start - start, end=node.end - start) for node in below
        )
        arcs = self.arcs and self.arcs.within(start, end)
        return Tree(
            tokens=self.tokens[start:end], nodes=nodes, tags=self.tags[start:end], arcs=arcs
        )

    def walk(self) -> Iterator[Node | int | None]:
        """Yield a Node where it opens, an index for each token, and None where a node closes."""
        ends: list[int] = []
        following = 0
        for index in range(len(self)):
            while following < len(self.nodes) and self.nodes[following].start == index:
                yield self.nodes[following]
                ends.append(self.nodes[following].end)
                following += 1
            yield index
            while ends and ends[-1] == index + 1:
                ends.pop()
                yield None


def with_function_tags(tree: Tree) -> Tree:
    """Write each node's functions into its label, as in NP-SBJ."""
    if not any(node.functions for node in tree.nodes):
        return tree
    nodes = (Node(a, b, "-".join([label, *roles]), sure) for a, b, label, sure, roles in tree.nodes)
    return replace(tree, nodes=tuple(nodes))


class Outline:
    """Answers questions about spans in preorder without walking them. Leaves are nodes too."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._keys = [(start, -end) for start, end in spans]
        self.parents: dict[Span, Span | None] = {}
        self.children: dict[Span, list[Span]] = {}
        unclosed: list[Span] = []
        leaves = ((leaf, -leaf - 1) for leaf in range(spans[0][1]))
        for span in ((start, -end) for start, end in sorted({*self._keys, *leaves})):
            while unclosed and unclosed[-1][1] <= span[0]:
                unclosed.pop()
            self.parents[span], self.children[span] = unclosed[-1] if unclosed else None, []
            if unclosed:
                self.children[unclosed[-1]].append(span)
            unclosed.append(span)

    def equal(self, span: Span) -> range:
        """Return the indices of the given spans that are this one."""
        key = span[0], -span[1]
        return range(bisect_left(self._keys, key), bisect_right(self._keys, key))

    def within(self, span: Span) -> range:
        """Return the indices of the given spans that are this node, or lie below it."""
        return range(self.equal(span).start, bisect_left(self._keys, (span[1],)))

    def descendants(self, span: Span) -> Iterator[Span]:
        pending = [span]
        while pending:
            yield (found := pending.pop())
            pending += reversed(self.children[found])
