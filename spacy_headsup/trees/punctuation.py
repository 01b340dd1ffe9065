"""Putting punctuation back into a tree over words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress, count, takewhile

from .arcs import Arcs
from .tree import WORD_TAG, Node, NodeRow, Span, Tree, as_nodes, in_preorder, span_within

_CLOSERS = {
    **dict(zip("([{（［｛「『【〈《‹", ")]}）］｝」』】〉》›", strict=True)),
    **{'"': '"', "'": "'", "“": "”", "‘": "’", "„": "“”", "«": "»", "»": "«"},
    **{"¿": "?", "¡": "!", "``": ("''",), "`": "'"},
}
_PAIRED = frozenset(chain(_CLOSERS, *_CLOSERS.values()))


def paired_marks(tokens: Sequence[str]) -> list[Span]:
    """Return the token spans of matching brackets and quotes, marks included, inner first."""
    if _CLOSERS.keys().isdisjoint(tokens):
        return []
    pairs: list[Span] = []
    opened: list[int] = []
    for index in compress(count(), map(_PAIRED.__contains__, tokens)):
        token = tokens[index]
        # A lone mark such as an apostrophe may lie between a pair, so look a few marks back.
        for depth in range(len(opened) - 1, max(len(opened) - 4, -1), -1):
            if token in tuple(_CLOSERS[tokens[opened[depth]]]):
                pairs.append((opened[depth], index + 1))
                del opened[depth:]
                break
        else:
            if token in _CLOSERS:
                opened.append(index)
    return pairs


def with_punctuation(
    tokens: Sequence[str], word_positions: Sequence[int], word_nodes: Iterable[Node]
) -> Tree:
    """Return a tree over all tokens that has the same brackets over the words.

    A mark joins the lowest node that holds both of its neighbours, and the root if it has only
    one. A pair of brackets or quotes joins what it encloses, where that is a constituent.
    """
    nodes = list(in_preorder(word_nodes))
    whole = (0, len(word_positions))
    if not nodes or nodes[0].span != whole:
        nodes.insert(0, Node(*whole))
    constituents, pairs = {node.span for node in nodes}, []
    for marks in paired_marks(tokens):
        start, end = span_within(word_positions, marks)
        if end - start == 1 and (start, end) not in constituents:
            nodes.append(Node(start, end))
            constituents.add((start, end))
        if start < end and (start, end) in constituents:
            pairs.append(marks)
    placed = _placed(len(tokens), word_positions, pairs, nodes, lambda _: True) if tokens else ()
    return Tree(tuple(tokens), placed, (WORD_TAG,) * len(tokens))


def with_tagged_punctuation(
    tokens: Sequence[str],
    leaves: Sequence[int],
    nodes: Sequence[NodeRow],
    tags: Sequence[str],
    arcs: Arcs | None = None,
) -> Tree:
    """Do the same for labelled nodes in preorder, and add none. Only a PRN takes its marks."""
    pairs = [(a, b) for a, b in paired_marks(tokens) if a not in leaves and b - 1 not in leaves]

    def takes_marks(at: int) -> bool:
        if at == 0:
            return True
        on_same_span = takewhile(lambda node: node[:2] == nodes[at][:2], nodes[at:])
        return any(node[2] == "PRN" for node in on_same_span)

    placed = _placed(len(tokens), leaves, pairs, nodes, takes_marks)
    return Tree(tokens=tuple(tokens), nodes=placed, tags=tuple(tags), arcs=arcs)


def _placed(
    length: int,
    leaves: Sequence[int],
    pairs: Sequence[Span],
    nodes: Sequence[NodeRow],
    takes_marks: Callable[[int], bool],
) -> tuple[Node, ...]:
    """Move nodes from leaves to tokens. Each takes the pairs in it and, if told, round it."""
    opening: dict[int, list[Span]] = defaultdict(list)
    closing: dict[int, list[Span]] = defaultdict(list)
    for first, after in pairs:
        start, end = span_within(leaves, (first, after))
        if start < end:
            opening[start].append((end, first))
            closing[end].append((start, after))
    placed, size = [], len(leaves)
    for at, (start, end, label, confidence, functions) in enumerate(nodes):
        if end - start == size and takes_marks(at):
            placed.append((0, length, label, confidence, functions))
            continue
        first, after = leaves[start], leaves[end - 1] + 1
        if pairs and (start in opening or end in closing):
            reach = takes_marks(at)
            first = min((m for to, m in opening.get(start, ()) if to < end + reach), default=first)
            after = max((m for by, m in closing.get(end, ()) if by > start - reach), default=after)
        placed.append((first, after, label, confidence, functions))
    return in_preorder(as_nodes(placed)) if pairs else tuple(as_nodes(placed))
