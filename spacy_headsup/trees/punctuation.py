"""Putting punctuation back into a tree over words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .tree import WORD_TAG, Node, Span, Tree, in_preorder, span_within

_CLOSERS = {
    **dict(zip("([{（［｛「『【〈《‹", ")]}）］｝」』】〉》›", strict=True)),
    **{'"': '"', "'": "'", "“": "”", "‘": "’", "„": "“”", "«": "»", "»": "«"},
    **{"¿": "?", "¡": "!", "``": ("''",), "`": "'"},
}


def paired_marks(tokens: Sequence[str]) -> list[Span]:
    """Return the token spans of matching brackets and quotes, marks included, inner first."""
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
    constituents = {node.span for node in nodes}
    opening: dict[int, list[Span]] = defaultdict(list)
    closing: dict[int, list[Span]] = defaultdict(list)
    for first, after in paired_marks(tokens):
        start, end = span_within(word_positions, (first, after))
        if end - start == 1 and (start, end) not in constituents:
            nodes.append(Node(start, end))
            constituents.add((start, end))
        if start < end and (start, end) in constituents:
            opening[start].append((end, first))
            closing[end].append((start, after))

    def over_tokens(node: Node) -> Node:
        if node.span == whole:
            return node._replace(start=0, end=len(tokens))
        firsts = [first for end, first in opening[node.start] if end <= node.end]
        afters = [after for start, after in closing[node.end] if start >= node.start]
        return node._replace(
            start=min(firsts, default=word_positions[node.start]),
            end=max(afters, default=word_positions[node.end - 1] + 1),
        )

    placed = in_preorder(map(over_tokens, nodes)) if tokens else ()
    return Tree(tuple(tokens), placed, (WORD_TAG,) * len(tokens))
