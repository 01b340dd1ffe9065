"""Other ways to put a small model's tokens in context, at about the cost of the one that ships."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spacy_headsup.modelling.context import BothWays

DROPOUT, HEADS = 0.08, 4


class Convolution(nn.Module):
    """A residual convolution over three tokens, which lie twice as far apart in each layer."""

    def __init__(self, size: int, depth: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(size, size, 3, padding=2**depth, dilation=2**depth)
        self.norm = nn.LayerNorm(size)

    def forward(self, vectors: Tensor, mirrored: Tensor) -> Tensor:
        inputs = functional.dropout(vectors, DROPOUT, self.training) * (mirrored >= 0)[..., None]
        return self.norm(vectors + functional.gelu(self.convolution(inputs.mT).mT))


class Attention(nn.Module):
    """A transformer layer. It knows places by a learned bias for each distance."""

    def __init__(self, size: int, depth: int) -> None:
        super().__init__()
        self.roles, self.merge = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.feed = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, size))
        self.first_norm, self.second_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        # At first each head looks at one of the four nearest tokens.
        distances = torch.arange(-16, 17)[:, None] - torch.tensor([-2, -1, 1, 2])
        self.bias = nn.Parameter(-distances.abs().log1p())

    def forward(self, vectors: Tensor, mirrored: Tensor) -> Tensor:
        places = torch.arange(vectors.shape[1])
        bias = 2 * self.bias[(places - places[:, None]).clamp(-16, 16) + 16].permute(2, 0, 1)
        bias = bias.masked_fill((mirrored < 0)[:, None, None], -1e4)
        inputs = functional.dropout(vectors, DROPOUT, self.training)
        roles = self.roles(inputs).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        seen = functional.scaled_dot_product_attention(*roles, bias).transpose(1, 2).flatten(2)
        vectors = self.first_norm(vectors + self.merge(seen))
        return self.second_norm(vectors + self.feed(vectors))


# Each one's layer, how many of them, and its learning rate.
CONTEXTS = {
    "Recurrent": (lambda size, _: BothWays(size, DROPOUT), 2, 4e-3),
    "Convolutional": (Convolution, 4, 4e-3),
    "Transformer": (Attention, 2, 2e-3),
}
