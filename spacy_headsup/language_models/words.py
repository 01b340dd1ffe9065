"""The tied embeddings through which every model reads and predicts words."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ..training.generative.softmax import sampled_outputs

# A sentence, as its words' numbers in the vocabulary.
Words = Sequence[int]

# So many rows of logits stay in the CPU's cache, and bound the memory of scoring.
_ROWS_AT_ONCE = 512


class WordLayer(nn.Module):
    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.known = words
        self.embeddings = nn.Parameter(0.1 * torch.randn(words, size))
        self.bias = nn.Parameter(torch.zeros(words))
        # In training, the chance that a word which the batch lacks is in the softmax.
        self.sampled_share = 1.0

    def forward(self, words: Int[Tensor, "*shape"]) -> Float[Tensor, "*shape size"]:
        return functional.embedding(words, self.embeddings)

    def log_probs(
        self, states: Float[Tensor, "rows size"], words: Int[Tensor, " rows"]
    ) -> Float[Tensor, " rows"]:
        """Return the log probability of each word in its state."""
        embeddings: Tensor = self.embeddings
        bias: Tensor = self.bias
        if self.training and self.sampled_share < 1:
            embeddings, bias, words = sampled_outputs(embeddings, bias, words, self.sampled_share)
        losses = [
            functional.cross_entropy(
                functional.linear(some, embeddings, bias), wanted, reduction="none"
            )
            for some, wanted in zip(
                states.split(_ROWS_AT_ONCE), words.split(_ROWS_AT_ONCE), strict=True
            )
        ]
        return -torch.cat(losses)

    @torch.no_grad()
    def start_from_counts(self, sentences: Iterable[Words]) -> None:
        """Begin as a unigram model, which saves the first few hundred steps."""
        self.bias.copy_(self._count(sentences).log1p())

    def _count(self, sentences: Iterable[Words]) -> Int[Tensor, " words"]:
        words = torch.from_numpy(np.fromiter(chain.from_iterable(sentences), np.int32))
        return words.bincount(minlength=self.known)


def padded(rows: Sequence[Words], device: torch.device) -> Int[Tensor, "batch longest"]:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(device)
