"""Putting each token's vector in the context of its sentence."""

from collections.abc import Iterable

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ..network import on_device


def in_context(
    layers: Iterable[nn.Module],
    vectors: Float[Tensor, "batch tokens size"],
    lengths: Int[np.ndarray, " batch"],
) -> Float[Tensor, "batch tokens size"]:
    """Each layer also gets the order that reverses each sentence, and leaves its padding last."""
    rows, tokens = vectors.shape[:2]
    mirrored = (lengths[:, None] - 1 - np.arange(tokens)) % tokens
    order = on_device((mirrored + tokens * np.arange(rows)[:, None]).ravel(), vectors)
    for layer in layers:
        vectors = layer(vectors, order)
    return vectors


class BothWays(nn.Module):
    """A residual BiLSTM layer. Packed sequences would keep the padding out too, but slowly."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.forwards = nn.LSTM(size, size // 2, batch_first=True)
        self.backwards = nn.LSTM(size, size // 2, batch_first=True)
        self.norm, self.dropout = nn.LayerNorm(size), dropout

    def forward(
        self, vectors: Float[Tensor, "batch tokens size"], order: Int[Tensor, " batch*tokens"]
    ) -> Float[Tensor, "batch tokens size"]:
        def reverse(sequences: Tensor) -> Tensor:
            return sequences.flatten(0, 1).index_select(0, order).view(sequences.shape)

        inputs = functional.dropout(vectors, self.dropout, self.training)
        back = reverse(self.backwards(reverse(inputs))[0])
        both = torch.cat([self.forwards(inputs)[0], back], -1)
        return self.norm(torch.add(vectors.float(), both, alpha=2))
