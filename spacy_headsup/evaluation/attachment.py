"""The unlabelled attachment score: how many words have the right head."""

from collections.abc import Sequence
from itertools import pairwise

from ..trees import GoldTree

# The index of each token's head. The root has None.
Heads = tuple[int | None, ...]


def attachment_score(predicted: Sequence[Heads], gold: Sequence[GoldTree]) -> float:
    """Return it from 0 to 100, over all tokens but the gold punctuation."""
    right = [
        guess == head
        for guesses, truth in zip(predicted, gold, strict=True)
        if truth.tree.arcs
        for guess, head, is_scored in zip(
            guesses, truth.tree.arcs.heads, truth.is_scored, strict=True
        )
        if is_scored
    ]
    return 100 * sum(right) / len(right)


def neighbour_scores(gold: Sequence[GoldTree]) -> dict[str, float]:
    """Score the trees in which each word's head is the word before it, or the one after."""

    def chain(truth: GoldTree, step: int) -> Heads:
        words = truth.sentence.word_positions[::step]
        heads = dict(pairwise(words))
        return tuple(map(heads.get, range(len(truth.tree))))

    return {
        name: attachment_score([chain(truth, step) for truth in gold], gold)
        for name, step in (("previous_word", -1), ("next_word", 1))
    }
