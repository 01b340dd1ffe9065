"""Marking where a tree and its gold tree differ."""

from dataclasses import replace

from ..evaluation.labelled import as_counted
from ..trees import GoldTree, Span, Tree
from ..trees.tree import PHRASE_LABEL, span_within

Marked = tuple[Tree, dict[int, str]]


def compared(tree: Tree, gold: GoldTree) -> tuple[Marked, Marked]:
    """Return both trees with their marks. A wrong label gets the other tree's beside it."""
    return _marked(tree, gold.tree, gold, "extra"), _marked(gold.tree, tree, gold, "missed")


def _by_span(tree: Tree, gold: GoldTree) -> dict[Span, list[int]]:
    """Return the indices of the nodes over each span of the gold words."""
    has_punctuation = len(tree) == len(gold.tree)
    words = [at for at in range(len(tree)) if not has_punctuation or gold.is_scored[at]]
    found: dict[Span, list[int]] = {}
    for at, node in enumerate(tree.nodes):
        found.setdefault(span_within(words, node.span), []).append(at)
    return {(start, end): indices for (start, end), indices in found.items() if start < end}


def _marked(tree: Tree, other: Tree, gold: GoldTree, lacking: str) -> Marked:
    """F1 counts a span once, so only its lowest node is marked."""
    nodes, marks, theirs = list(tree.nodes), {}, _by_span(other, gold)
    for (start, end), indices in _by_span(tree, gold).items():
        is_scored, lowest = 1 < end - start < len(gold.scored), indices[-1]
        guessed = as_counted([tree.nodes[at] for at in indices])
        wanted = as_counted([other.nodes[at] for at in theirs.get((start, end), ())])
        chains = [[node.label for node in chain] for chain in (guessed, wanted)]
        if chains[0] != chains[1] and all(
            labels and set(labels) != {PHRASE_LABEL} for labels in chains
        ):
            label = f"{nodes[lowest].label} ≠ {' '.join(chains[1])}"
            nodes[lowest] = nodes[lowest]._replace(label=label)
            marks[lowest] = "mislabelled" if is_scored else "mislabelled unscored"
        elif is_scored:
            marks[lowest] = "correct" if (start, end) in theirs else lacking
    return replace(tree, nodes=tuple(nodes)), marks
