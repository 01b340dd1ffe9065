"""From an encoder's output for wordpieces to that for words."""

from collections.abc import Sequence

import numpy as np
import torch
from jaxtyping import Bool, Float

from ..trees import Sentence, Span
from .pieces import NO_ATTENTION, Encoded, Piece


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
    layers: Sequence[int],
) -> Encoded:
    """Average the rows of each token's wordpieces and sum their columns. Only words keep theirs."""
    word_attention, token_states = NO_ATTENTION, None
    sums = torch.from_numpy(alignment).float()
    means = sums / sums.sum(dim=1, keepdim=True).clamp(min=1)
    if attention is not None:
        words = list(piece.sentence.word_positions)
        rows, columns = means[words].to(attention.device), sums[words].T.to(attention.device)
        word_attention = (rows @ (attention.float() @ columns)).cpu().numpy()
    if states is not None:
        token_states = torch.tensordot(means.to(states.device), states.float(), dims=1)
    return Encoded(piece=piece, attention=word_attention, states=token_states, layers=layers)


def heads_by_layer(heads: Sequence[int], heads_per_layer: int) -> dict[int, list[int]]:
    grouped: dict[int, list[int]] = {}
    for head in heads:
        grouped.setdefault(head // heads_per_layer, []).append(head % heads_per_layer)
    return grouped
