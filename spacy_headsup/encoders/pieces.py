"""Pieces of sentences, and an encoder's output for them, reduced from wordpieces to words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import torch
from jaxtyping import Bool, Float

from ..trees import Sentence, Span, is_word

# A head's chart costs the fourth power of the length, so longer sentences are cut into pieces.
MAX_WHOLE_WORDS = 100
MAX_PIECE_WORDS = 60
MAX_PIECE_TOKENS = 512

_BOUNDARY_STRENGTH = {
    **dict.fromkeys(".!?。！？", 4),
    **dict.fromkeys(";:；：", 3),
    **dict.fromkeys([",", "，", "、", "—", "–", "--"], 2),
}
_NO_HEADS, _NO_LAYERS = np.empty((0, 0, 0), np.float32), torch.empty(0, 0, 0)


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

        def strength(cut: int) -> tuple[int, bool, int]:
            before = tokens[cut - 1]
            mark = _BOUNDARY_STRENGTH.get(before, int(spaces[cut - 1] and not is_word(before)))
            return mark, spaces[cut - 1], -abs(2 * cut - len(tokens))

        margin = max(len(tokens) // 4, 1)
        cut = max(range(margin, len(tokens) - margin + 1), key=strength)
        return [self.part(0, cut), self.part(cut, len(tokens))]


@dataclass(frozen=True)
class Encoded:
    """A piece, with as many heads and layers as were asked for. That may be none."""

    piece: Piece
    # Rows are not normalised yet.
    attention: Float[np.ndarray, "heads words words"] = field(default_factory=lambda: _NO_HEADS)
    states: Float[torch.Tensor, "tokens layers width"] = _NO_LAYERS

    def with_layers(self, present: Sequence[int], wanted: Sequence[int]) -> "Encoded":
        if list(present) == list(wanted):
            return self
        return replace(self, states=self.states[:, [present.index(layer) for layer in wanted]])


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


def overlap_alignment(
    sentence: Sentence, offsets: Sequence[Span]
) -> Bool[np.ndarray, "tokens wordpieces"]:
    """Align as spacy-transformers does: by shared characters, and a space with the token before."""
    starts, ends = np.array(sentence.character_spans()).T[:, :, None]
    piece_starts, piece_ends = np.array(offsets).reshape(-1, 2).T
    has_text = piece_starts < piece_ends
    aligned = (starts < piece_ends) & (piece_starts < ends) & has_text
    return aligned | ((piece_starts == ends) & has_text & ~aligned.any(axis=0))


def reduce_to_words(
    piece: Piece,
    alignment: Bool[np.ndarray, "tokens wordpieces"],
    attention: Float[torch.Tensor, "heads wordpieces wordpieces"] | None,
    states: Float[torch.Tensor, "wordpieces layers width"] | None,
) -> Encoded:
    """Average the rows of each token's wordpieces and sum their columns. Only words keep theirs."""
    word_attention, token_states = _NO_HEADS, _NO_LAYERS
    sums = torch.from_numpy(alignment).float()
    means = sums / sums.sum(dim=1, keepdim=True).clamp(min=1)
    if attention is not None:
        words = list(piece.sentence.word_positions)
        rows, columns = means[words].to(attention.device), sums[words].T.to(attention.device)
        word_attention = (rows @ (attention.float() @ columns)).cpu().numpy()
    if states is not None:
        token_states = torch.tensordot(means.to(states.device), states.float(), dims=1)
    return Encoded(piece, word_attention, token_states)


def compact(states: torch.Tensor) -> torch.Tensor:
    limit = torch.finfo(torch.float16).max
    return states.float().clamp(-limit, limit).to("cpu", torch.float16)


def heads_by_layer(heads: Sequence[int], heads_per_layer: int) -> dict[int, list[int]]:
    grouped: dict[int, list[int]] = {}
    for head in heads:
        grouped.setdefault(head // heads_per_layer, []).append(head % heads_per_layer)
    return grouped
