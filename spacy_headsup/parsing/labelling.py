"""What the labeller and the small model share: chains of labels, leaves and distances."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from ..models.networks import Chain, Role
from ..trees import Sentence, is_word
from .decoding import Labels

# The kinds of distance to a head, on either side, by how far it is.
_KINDS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8])
DISTANCES = 2 * int(_KINDS[-1]) + 1


class Chains:
    """The chains of labels that a network chooses among, as tables."""

    def __init__(self, chains: Sequence[Chain], roles: Sequence[Role] = ()) -> None:
        self._chains, self._roles = chains, roles
        self._names = np.array(sorted({label for chain in chains for label in chain}), object)
        numbers = {label: number for number, label in enumerate(self._names)}
        self._members = np.full((len(chains), max(map(len, chains), default=0)), -1)
        self._holds = np.zeros((len(chains), len(numbers)), np.float32)
        for row, chain in enumerate(chains):
            self._members[row, : len(chain)] = members = [numbers[label] for label in chain]
            self._holds[row, members] = 1

    def best(
        self,
        chances: Float[np.ndarray, "spans chains"],
        role_odds: Float[np.ndarray, "spans roles"] | None = None,
    ) -> Labels:
        """Give each span its likeliest chain, and each label the chance of any chain with it."""
        functions: dict[tuple[int, str], tuple[str, ...]] = {}
        for span, role in np.argwhere(role_odds > 0).tolist() if role_odds is not None else ():
            label, function = self._roles[role]
            functions[span, label] = (*functions.get((span, label), ()), function)
        members = self._members[chances.argmax(axis=1)]
        spans, depths = np.nonzero(members >= 0)
        labels = members[spans, depths]
        names, sure = self._names[labels].tolist(), (chances @ self._holds)[spans, labels]
        return Labels(
            spans=spans,
            names=names,
            confidences=sure,
            chains=self._chains,
            chances=chances,
            functions=functions,
        )


def tagged_leaves(sentence: Sentence, tags: Sequence[str], word_tags: Collection[str]) -> list[int]:
    """Return the places of the words, and of the marks that are tagged as words are."""
    tagged = enumerate(zip(sentence.tokens, tags, strict=True))
    return [at for at, (token, tag) in tagged if tag in word_tags or is_word(token)]


def shape_of(widths: Any, leaves: Any) -> Any:
    """Number the four cases of a span's being one leaf, and its being all of them."""
    return (widths == 1) + 2 * (widths == leaves)


def distance_kinds(offsets: Int[np.ndarray, "*arcs"]) -> Int[np.ndarray, "*arcs"]:
    return _KINDS[-1] + np.sign(offsets) * _KINDS.take(np.abs(offsets), mode="clip")
