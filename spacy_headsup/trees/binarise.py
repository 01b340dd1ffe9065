"""Turning flat nodes into binary ones."""

from itertools import pairwise

from .tree import Node, Span, Tree


def binary_spans(tree: Tree, *, left: bool = False) -> set[Span]:
    """Return the len(tree) - 1 spans of the right-binarised (or left-binarised) tree."""
    spans: set[Span] = set()
    edges: list[list[int]] = []  # For each open node, the boundaries between its children.
    for event in tree.walk():
        if isinstance(event, Node):
            edges.append([event.start])
        elif event is not None:
            edges[-1].append(event + 1)
        else:
            closed = edges.pop()
            for start, end in pairwise(closed[1:] if left else closed[:-1]):
                spans.add((closed[0], end) if left else (start, closed[-1]))
            if edges:
                edges[-1].append(closed[-1])
    return spans
