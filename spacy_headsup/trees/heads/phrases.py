"""From arcs to a phrase's head, and from each phrase's head to arcs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..arcs import Arcs
from ..sentence import is_word
from ..tree import Node, Span, Tree


def head_of(tree: Tree, span: Span) -> int:
    """Return the token of a span that depends on nothing in it. The tree must have arcs.

    Of several, a word goes before a mark, and then the first that is nearest to the root.
    """
    assert tree.arcs is not None
    arcs, inside = tree.arcs, range(*span)
    free = [at for at in inside if (head := arcs.heads[at]) is None or head not in inside]
    words = [at for at in free if is_word(tree.tokens[at])] or free
    return words[0] if len(words) == 1 else min(words, key=arcs.depths.__getitem__)


class Child(NamedTuple):
    label: str
    functions: Sequence[str]
    # Its head word's place.
    head: int


def arcs_from_phrases(tree: Tree, choose: Callable[[int, list[Child]], int]) -> Arcs:
    """`choose` gets a node's index and its children. The other children depend on its answer."""
    heads: list[int | None] = [None] * len(tree)
    unclosed: list[tuple[int, list[Child]]] = [(0, [])]
    opened = 0
    for event in tree.walk():
        if isinstance(event, Node):
            unclosed.append((opened, []))
            opened += 1
        elif event is None:
            index, children = unclosed.pop()
            node, head = tree.nodes[index], choose(index, children)
            unclosed[-1][1].append(Child(node.label, node.functions, head))
            for child in children:
                heads[child.head] = None if child.head == head else head
        else:
            unclosed[-1][1].append(Child(tree.tags[event], (), event))
    return Arcs.unlabelled(heads)


def scored_arcs(tree: Tree, scores: Sequence[float]) -> Arcs:
    """Return the arcs by which each phrase's head is its word with the highest score."""

    def best(_: int, children: list[Child]) -> int:
        return max([child.head for child in children], key=ranks.__getitem__)

    ranks = list(zip(map(is_word, tree.tokens), scores, strict=True))
    return arcs_from_phrases(tree, best)
