"""Matching a file of predicted trees to the gold trees that they are for."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from ..errors import HeadsupError
from ..trees import GoldTree, Tree, Treebank
from ..trees.brackets import unescape_tokens
from ..trees.treebank import MIN_SCORED_WORDS

_QUOTE = re.compile(r"``|''|[`'\"‘’‚“”„«»‹›]")
# Brackets cannot hold a space, and a split word may still carry its "$".
_UNSPELLED = re.compile(r"[\s_]|(?<=.)\$$|^\$(?=.)")
# EVALB too gives up after ten.
_MOST_DIFFERING, _SENTENCES_PER_DIFFERING = 10, 25


def _spelled(tokens: Sequence[str]) -> list[str]:
    """Other parsers change letter case and the style of quotes."""
    return [
        _QUOTE.sub("'", _UNSPELLED.sub("", token)).casefold() for token in unescape_tokens(tokens)
    ]


def _matches(predicted: Tree, gold: GoldTree) -> bool:
    return _spelled(predicted.tokens) in (_spelled(gold.tree.tokens), _spelled(gold.scored.tokens))


def match_predictions(predicted: Treebank, gold: Treebank) -> dict[GoldTree, Tree]:
    """Return the prediction for each gold sentence. Those too short to score may have none.

    A tree without a leaf, such as `(())`, stands for a sentence that the parser failed on. If the
    files agree in length, a few sentences whose tokens differ are left out, and have none.
    """
    guesses = [guess for guess in predicted.trees if guess.tree.tokens or not guess.left_out]
    # A file has a tree for each gold tree, for each with a token, or for each that is scored.
    with_tokens = sum(bool(truth.tree.tokens) for truth in gold.trees)
    is_for_all, is_for_short = len(guesses) == len(gold.trees), len(guesses) == with_tokens
    matched: dict[GoldTree, Tree] = {}
    scored = sum(len(truth.scored) >= MIN_SCORED_WORDS for truth in gold.trees)
    is_aligned = is_for_all or is_for_short or len(guesses) == scored
    allowed = min(_MOST_DIFFERING, len(guesses) // _SENTENCES_PER_DIFFERING) * is_aligned
    used, differences = 0, []
    for number, truth in enumerate(gold.trees, 1):
        guess = guesses[used] if used < len(guesses) else None
        is_scored = len(truth.scored) >= MIN_SCORED_WORDS
        is_due = is_scored or is_for_all or (is_for_short and bool(truth.tree.tokens))
        if guess and (_matches(guess.tree, truth) if guess.tree.tokens else is_due):
            matched[truth] = guess.tree
            used += 1
        elif is_scored or (is_due and guess):
            differences.append(_difference(number, truth, guess))
            used += 1
            if len(differences) > allowed:
                many = f"Over {allowed} sentences differ. " * bool(allowed)
                raise HeadsupError(many + differences[0])
    if used < len(guesses):
        extra = guesses[used]
        raise HeadsupError(
            f"The gold file ends after sentence {len(gold.trees)}, but the predictions go on "
            f"({extra.place}): {extra.sentence.text[:200]}"
        )
    return matched


def _difference(number: int, truth: GoldTree, guess: GoldTree | None) -> str:
    wanted = f"\n  gold ({truth.place}): {' '.join(truth.tree.tokens)[:300]}"
    if guess is None:
        return f"The predictions end before sentence {number}. Predict every sentence.{wanted}"
    pairs = zip_longest(_spelled(truth.tree.tokens), _spelled(guess.tree.tokens))
    position = next(index for index, (a, b) in enumerate(pairs, 1) if a != b)
    return (
        f"Sentence {number} differs at token {position}. Parse the gold file's own tokens, "
        f"in its order.{wanted}\n  predicted ({guess.place}): {' '.join(guess.tree.tokens)[:300]}"
    )
