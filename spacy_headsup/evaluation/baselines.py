"""Trees that need no parser, and the ceiling for any parser of binary trees."""

import random
from collections.abc import Callable, Sequence

from ..trees import GoldTree, Span, Tree, binary_spans
from .scores import Scores, score_trees


def split_top_down(length: int, choose_split: Callable[[int, int], int]) -> list[Span]:
    """Return the spans of the binary tree that splits each span where `choose_split` says."""
    spans, pending = [], [(0, length)]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            spans.append((start, end))
            split = choose_split(start, end)
            pending += [(split, end), (start, split)]
    return spans


def baseline_scores(gold: Sequence[GoldTree], seed: int = 0) -> dict[str, Scores]:
    return {name: score_trees(trees, gold) for name, trees in baseline_trees(gold, seed).items()}


def baseline_trees(gold: Sequence[GoldTree], seed: int = 0) -> dict[str, list[Tree]]:
    """Return each baseline's trees. They are built over the words, without punctuation."""
    generator = random.Random(seed)
    builders: dict[str, Callable[[Tree], Sequence[Span] | set[Span]]] = {
        "left_branching": lambda tree: split_top_down(len(tree), lambda _, end: end - 1),
        "right_branching": lambda tree: split_top_down(len(tree), lambda start, _: start + 1),
        "balanced": lambda tree: split_top_down(len(tree), lambda a, b: (a + b) // 2),
        "random": lambda tree: split_top_down(
            len(tree), lambda a, b: generator.randrange(a + 1, b)
        ),
        "best_binary": binary_spans,
    }
    return {
        name: [Tree.from_spans(g.scored.tokens, build(g.scored)) for g in gold]
        for name, build in builders.items()
    }
