"""A softmax over a part of the vocabulary, which makes a training step cheap."""

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn import functional


def sampled_outputs(
    weight: Float[Tensor, "terminals width"],
    bias: Float[Tensor, " terminals"],
    words: Int[Tensor, "*shape"],
    share: float,
    commonest: int = 0,
) -> tuple[Float[Tensor, "kept width"], Float[Tensor, " kept"], Int[Tensor, "*shape"]]:
    """Keep these words, the `commonest`, and a random share of the rest. Renumber the words."""
    chances = torch.full_like(bias, share).index_fill_(0, words.flatten(), 1.0)
    chances[:commonest] = 1.0
    kept = (torch.rand_like(chances) < chances).nonzero().squeeze(1)
    # Each drawn word stands for those left out, so the normaliser is right on average.
    bias = (bias - chances.log()).index_select(0, kept)
    return functional.embedding(kept, weight), bias, torch.searchsorted(kept, words.contiguous())
