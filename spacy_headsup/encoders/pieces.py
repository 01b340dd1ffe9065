"""Pieces of sentences, and an encoder's output for them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

import numpy as np
from jaxtyping import Float

from ..trees import Sentence, is_word

# A head's chart costs the fourth power of the length, so longer sentences are cut into pieces.
MAX_WHOLE_WORDS = 100
MAX_PIECE_WORDS = 60
MAX_PIECE_TOKENS = 512

_BOUNDARY_STRENGTH = {
    **dict.fromkeys(".!?。！？", 4),
    **dict.fromkeys(";:；：", 3),
    **dict.fromkeys([",", "，", "、", "—", "–", "--"], 2),
}
_CLAUSE_OPENERS = {"and", "but", "or", "because", "although", "while", "when", "which", "who"}
T = TypeVar("T")
NO_ATTENTION = np.empty((0, 0, 0), np.float32)


def _signs_of_a_new_phrase(before: str, after: str) -> tuple[bool, ...]:
    """The strongest comes first. In Latin letters, a short word mostly leans on the next."""
    return after.lower() in _CLAUSE_OPENERS, before.isascii() and len(before) > 3 >= len(after)


@dataclass(frozen=True)
class Piece:
    """A whole sentence, or a part of one that is too long to take at once."""

    # Which of the sentences that were asked for this is from, and at which token it starts.
    index: int
    start: int
    sentence: Sentence

    def part(self, start: int, end: int) -> "Piece":
        return Piece(self.index, self.start + start, self.sentence.slice(start, end))

    def halves(self) -> list["Piece"]:
        """Cut at the strongest punctuation in the middle half. There are two tokens or more."""
        tokens, spaces = self.sentence.tokens, self.sentence.spaces

        def strength(cut: int) -> tuple[int, bool, tuple[bool, ...], int]:
            before = tokens[cut - 1]
            mark = _BOUNDARY_STRENGTH.get(before, int(spaces[cut - 1] and not is_word(before)))
            hints = () if mark else _signs_of_a_new_phrase(before, tokens[cut])
            return mark, spaces[cut - 1], hints, -abs(2 * cut - len(tokens))

        margin = max(len(tokens) // 4, 1)
        cut = max(range(margin, len(tokens) - margin + 1), key=strength)
        return [self.part(0, cut), self.part(cut, len(tokens))]


@dataclass(frozen=True)
class Encoded:
    """A piece, with as many heads and layers as were asked for. That may be none."""

    piece: Piece
    # Rows are not normalised yet.
    attention: Float[np.ndarray, "heads words words"] = field(default_factory=lambda: NO_ATTENTION)
    # A torch tensor of tokens by layers by width.
    states: Any = None
    layers: Sequence[int] = ()

    def with_layers(self, wanted: Sequence[int]) -> "Encoded":
        if list(self.layers) == list(wanted):
            return self
        states = self.states[:, [self.layers.index(layer) for layer in wanted]]
        return replace(self, states=states, layers=wanted)


class Source(Protocol):
    """An encoder, or output that an encoder has already made."""

    def read(
        self, sentences: Sequence[Sentence], heads: Sequence[int], layers: Sequence[int]
    ) -> Iterator[list[Encoded]]:
        """Yield batches of pieces, in any order. Together they hold every word once.

        Heads are numbered through the layers, in ascending order. Layer 0 is the embeddings.
        """


def cut_into_pieces(sentences: Sequence[Sentence]) -> list[Piece]:
    """Return the pieces that hold a word, each short enough for the charts."""
    pieces = []
    for index, sentence in enumerate(sentences):
        whole = len(sentence.word_positions) <= MAX_WHOLE_WORDS
        pending = [Piece(index, 0, sentence)]
        while pending:
            piece = pending.pop()
            words = len(piece.sentence.word_positions)
            is_crowded = words and len(piece.sentence) > MAX_PIECE_TOKENS
            if is_crowded or (words > MAX_PIECE_WORDS and not whole):
                pending += reversed(piece.halves())
            elif words:
                pieces.append(piece)
    return pieces


def by_length(
    items: Iterable[T],
    size: Callable[[Any], int] = lambda encoded: len(encoded.piece.sentence.tokens),
    most: int = 2000,
    most_padding: int = 60,
) -> Iterator[list[T]]:
    """Yield batches, longest first. A larger batch would fall out of the processor's cache."""
    batch: list[T] = []
    padding = 0
    for item in sorted(items, key=size, reverse=True):
        longest = size(batch[0] if batch else item)
        padding += longest - size(item)
        if batch and ((len(batch) + 1) * longest > most or padding > most_padding):
            yield batch
            batch, padding = [], 0
        batch.append(item)
    yield from [batch] if batch else ()
