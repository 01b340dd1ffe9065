"""Cues from the attention that crosses a span's edges.

A phrase hangs on the rest of its sentence by about one link, and that link is its head's. So little
attention leaks from a phrase, and less still from the words after its first.
"""

import numpy as np
from jaxtyping import Float

# Keeps the logarithms finite, and stops the smallest sums from mattering.
_FLOOR = 0.05
_TINY = 1e-30


def looks_ahead(attention: Float[np.ndarray, "words words"]) -> bool:
    """Tell whether any word attends to a much later one. In a model like GPT-2 none does.

    Neighbours prove nothing: "do" and "n't" share a wordpiece.
    """
    return bool(np.triu(attention, (len(attention) + 1) // 2).any())


def link_weights(attention: Float[np.ndarray, "words words"]) -> Float[np.ndarray, "words words"]:
    """Return how much each two words attend to one another, scaled to about 1 for each word."""
    mutual = np.multiply(attention, attention.T, dtype=np.float64)
    np.fill_diagonal(mutual, 0)
    # A word that draws everyone's attention is no better linked for that.
    damped = mutual / np.sqrt(mutual.sum(axis=0) + _TINY)
    shares = damped / (damped.sum(axis=1, keepdims=True) + _TINY)
    return (shares + shares.T) / 2


def leak_charts(
    attention: Float[np.ndarray, "words words"],
) -> dict[str, Float[np.ndarray, "words+1 words+1"]]:
    """Return the log weight of the links that leave each span, and of those that stay inside it."""
    size = len(attention)
    # by_word[word, end] sums a word's links to the words before `end`.
    by_word = np.zeros((size + 1, size + 1))
    by_word[:size, 1:] = link_weights(attention).cumsum(axis=1)
    corner = by_word.cumsum(axis=0) - by_word
    inside = corner.diagonal() + corner.diagonal()[:, None] - 2 * corner
    leak = corner[:, size] - corner[:, size, None] - inside
    first_leak = by_word[:, size, None] - by_word + by_word.diagonal()[:, None]
    sums = {"leak": leak, "leak_after_first": leak - first_leak, "links_inside": inside}
    return {name: np.log(np.maximum(total, 0) + _FLOOR) for name, total in sums.items()}
