"""Putting each token's vector in the context of its sentence."""

from collections.abc import Iterable, Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional


def in_context(
    layers: Iterable[nn.Module], vectors: Float[Tensor, "batch tokens size"], lengths: Sequence[int]
) -> Float[Tensor, "batch tokens size"]:
    """Each layer also gets each token's place counted from the end, which is below 0 in padding."""
    positions = torch.arange(vectors.shape[1], device=vectors.device)
    mirrored = torch.tensor(lengths, device=vectors.device)[:, None] - 1 - positions
    for layer in layers:
        vectors = layer(vectors, mirrored)
    return vectors


class BothWays(nn.Module):
    """A residual BiLSTM layer. Packed sequences would keep the padding out too, but slowly."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.forwards = nn.LSTM(size, size // 2, batch_first=True)
        self.backwards = nn.LSTM(size, size // 2, batch_first=True)
        self.norm, self.dropout = nn.LayerNorm(size), dropout

    def forward(
        self, vectors: Float[Tensor, "batch tokens size"], mirrored: Int[Tensor, "batch tokens"]
    ) -> Float[Tensor, "batch tokens size"]:
        rows, tokens = mirrored.shape
        firsts = torch.arange(0, rows * tokens, tokens, device=vectors.device)[:, None]
        order = mirrored % tokens + firsts

        def reverse(sequences: Tensor) -> Tensor:
            return functional.embedding(order, sequences.flatten(0, 1))

        inputs = functional.dropout(vectors, self.dropout, self.training)
        back = reverse(self.backwards(reverse(inputs))[0])
        both = torch.cat([self.forwards(inputs)[0], back], -1)
        return self.norm(torch.add(vectors.float(), both, alpha=2))
