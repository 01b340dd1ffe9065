"""Putting punctuation back into a tree over words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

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
    constituents, pairs = {node.span for node in nodes}, []
    for marks in paired_marks(tokens):
        start, end = span_within(word_positions, marks)
        if end - start == 1 and (start, end) not in constituents:
            nodes.append(Node(start, end))
            constituents.add((start, end))
        if start < end and (start, end) in constituents:
            pairs.append(marks)
    over_tokens = _placer(len(tokens), word_positions, pairs)
    placed = in_preorder(over_tokens(node, True) for node in nodes) if tokens else ()
    return Tree(tuple(tokens), placed, (WORD_TAG,) * len(tokens))


def with_tagged_punctuation(
    tokens: Sequence[str], leaves: Sequence[int], nodes: Iterable[Node], tags: Sequence[str]
) -> Tree:
    """Do the same for labelled nodes, and add none. Of those in a pair, only a PRN takes it."""
    marks = set(range(len(tokens))).difference(leaves)
    pairs = [(a, b) for a, b in paired_marks(tokens) if a in marks and b - 1 in marks]
    over_tokens, placed = _placer(len(tokens), leaves, pairs), []
    for span, group in groupby(in_preorder(nodes), key=lambda node: node.span):
        chain = list(group)
        asides = [depth for depth, node in enumerate(chain) if node.label == "PRN"]
        last_outside = max(asides, default=0 if span == (0, len(leaves)) else -1)
        placed += [over_tokens(node, depth <= last_outside) for depth, node in enumerate(chain)]
    return Tree(tuple(tokens), in_preorder(placed), tuple(tags))


def _placer(
    length: int, leaves: Sequence[int], pairs: Iterable[Span]
) -> Callable[[Node, bool], Node]:
    """Return a function that moves a node from leaves to tokens, with the pairs that it holds."""
    opening: dict[int, list[Span]] = defaultdict(list)
    closing: dict[int, list[Span]] = defaultdict(list)
    for first, after in pairs:
        start, end = span_within(leaves, (first, after))
        if start < end:
            opening[start].append((end, first))
            closing[end].append((start, after))

    def over_tokens(node: Node, takes_own_marks: bool) -> Node:
        if takes_own_marks and node.span == (0, len(leaves)):
            return node._replace(start=0, end=length)
        firsts = [first for end, first in opening[node.start] if end < node.end + takes_own_marks]
        afters = [at for start, at in closing[node.end] if start > node.start - takes_own_marks]
        return node._replace(
            start=min(firsts, default=leaves[node.start]),
            end=max(afters, default=leaves[node.end - 1] + 1),
        )

    return over_tokens
