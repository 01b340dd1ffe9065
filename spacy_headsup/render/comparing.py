"""Marking where a tree and its gold tree differ."""

from collections import Counter
from dataclasses import replace
from itertools import zip_longest

from ..evaluation.labelled import as_counted
from ..trees import GoldTree, Span, Tree
from ..trees.tree import PHRASE_LABEL, span_within

Marked = tuple[Tree, dict[int, str]]

_NO_NODE = "∅"


def compared(tree: Tree, gold: GoldTree) -> tuple[Marked, Marked]:
    """Return both trees with their marks. A wrong label gets the other tree's beside it."""
    return _marked(tree, gold.tree, gold, "extra"), _marked(gold.tree, tree, gold, "missed")


def counted(ours: Marked, gold: Marked) -> Counter[str]:
    """Count the spans as F1 does, and apart from them the labels that are wrong or lacking."""
    marks, gold_marks = Counter(ours[1].values()), Counter(gold[1].values())
    lacking = sum(gold[0].nodes[at].label.endswith(f"≠ {_NO_NODE}") for at in gold[1])
    return Counter(
        correct=marks["correct"] + marks["mislabelled"],
        extra=marks["extra"],
        missed=gold_marks["missed"],
        mislabelled=marks["mislabelled"] + marks["mislabelled unscored"] + lacking,
    )


def _by_span(tree: Tree, gold: GoldTree) -> dict[Span, list[int]]:
    """Return the indices of the nodes over each span of the gold words, the lowest first."""
    has_punctuation = len(tree) == len(gold.tree)
    words = [at for at in range(len(tree)) if not has_punctuation or gold.is_scored[at]]
    found: dict[Span, list[int]] = {}
    for at in reversed(range(len(tree.nodes))):
        found.setdefault(span_within(words, tree.nodes[at].span), []).append(at)
    return {(start, end): indices for (start, end), indices in found.items() if start < end}


def _labels(tree: Tree, indices: list[int]) -> dict[int, str]:
    pairs = ((at, node.label) for at in indices for node in as_counted([tree.nodes[at]]))
    return {at: label for at, label in pairs if label != PHRASE_LABEL}


def _wrong(ours: dict[int, str], theirs: list[str]) -> dict[int, str]:
    """Pair the nodes that agree first. Return the others, each with the label that is left."""
    if not theirs:
        return {}
    left, unpaired = list(theirs), []
    for at, label in ours.items():
        if label in left:
            left.remove(label)
        else:
            unpaired.append(at)
    return {at: label or _NO_NODE for at, label in zip_longest(unpaired, left) if at is not None}


def _marked(tree: Tree, other: Tree, gold: GoldTree, lacking: str) -> Marked:
    """F1 counts a span once, so all but one of its marked nodes are `unscored`."""
    nodes, marks, theirs = list(tree.nodes), {}, _by_span(other, gold)
    for span, indices in _by_span(tree, gold).items():
        labels = _labels(tree, indices)
        wrong = _wrong(labels, list(_labels(other, theirs.get(span, [])).values()))
        for at, wanted in wrong.items():
            nodes[at] = nodes[at]._replace(label=f"{nodes[at].label} ≠ {wanted}")
            marks[at] = "mislabelled unscored"
        if not 1 < span[1] - span[0] < len(gold.scored):
            continue
        if span in theirs:
            scored = min(labels or indices, key=wrong.__contains__)
            marks[scored] = "mislabelled" if scored in wrong else "correct"
        else:
            marks |= dict.fromkeys(indices, f"{lacking} unscored") | {indices[0]: lacking}
    return replace(tree, nodes=tuple(nodes)), marks
