"""Putting punctuation back into a tree over words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat

from .tree import WORD_TAG, Node, Span, Tree, in_preorder, span_within

_CLOSERS = {
    **dict(zip("([{（［｛「『【〈《‹", ")]}）］｝」』】〉》›", strict=True)),
    **{'"': '"', "'": "'", "“": "”", "‘": "’", "„": "“”", "«": "»", "»": "«"},
    **{"¿": "?", "¡": "!", "``": ("''",), "`": "'"},
}


def paired_marks(tokens: Sequence[str]) -> list[Span]:
    """Return the token spans of matching brackets and quotes, marks included, inner first."""
    if _CLOSERS.keys().isdisjoint(tokens):
        return []
    pairs: list[Span] = []
    opened: list[int] = []
    for index, token in enumerate(tokens):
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
    placed = _placed(len(tokens), word_positions, pairs, zip(nodes, repeat(True))) if tokens else ()
    return Tree(tuple(tokens), placed, (WORD_TAG,) * len(tokens))


def with_tagged_punctuation(
    tokens: Sequence[str], leaves: Sequence[int], nodes: Iterable[Node], tags: Sequence[str]
) -> Tree:
    """Do the same for labelled nodes, and add none. Of those in a pair, only a PRN takes it."""
    marks = set(range(len(tokens))).difference(leaves)
    pairs = [(a, b) for a, b in paired_marks(tokens) if a in marks and b - 1 in marks]
    ordered = in_preorder(nodes)
    # For each span, the last of its nodes that takes the marks round it.
    last = {(0, len(leaves)): 0}
    last |= {node.span: at for at, node in enumerate(ordered) if node.label == "PRN"}
    taking = ((node, at <= last.get(node[:2], -1)) for at, node in enumerate(ordered))
    return Tree(tuple(tokens), _placed(len(tokens), leaves, pairs, taking), tuple(tags))


def _placed(
    length: int, leaves: Sequence[int], pairs: Iterable[Span], nodes: Iterable[tuple[Node, bool]]
) -> tuple[Node, ...]:
    """Move nodes from leaves to tokens. Each takes the pairs inside it, and if told its own."""
    opening: dict[int, list[Span]] = defaultdict(list)
    closing: dict[int, list[Span]] = defaultdict(list)
    for first, after in pairs:
        start, end = span_within(leaves, (first, after))
        if start < end:
            opening[start].append((end, first))
            closing[end].append((start, after))
    placed, count = [], len(leaves)
    for (start, end, label, confidence), takes_own in nodes:
        if takes_own and end - start == count:
            placed.append(Node(0, length, label, confidence))
            continue
        first, after = leaves[start], leaves[end - 1] + 1
        if start in opening:
            first = min((at for to, at in opening[start] if to < end + takes_own), default=first)
        if end in closing:
            after = max((at for by, at in closing[end] if by > start - takes_own), default=after)
        placed.append(Node(first, after, label, confidence))
    return in_preorder(placed)
