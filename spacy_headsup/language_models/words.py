"""The tied embeddings through which every model reads and predicts words."""

from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

# A sentence, as its words' numbers in the vocabulary.
Words = Sequence[int]

# So many rows of logits stay in the CPU's cache, and bound the memory of scoring.
_ROWS_AT_ONCE = 512


class WordLayer(nn.Module):
    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(0.1 * torch.randn(words, size))
        self.bias = nn.Parameter(torch.zeros(words))

    def forward(self, words: Int[Tensor, "*shape"]) -> Float[Tensor, "*shape size"]:
        return functional.embedding(words, self.embeddings)

    def log_probs(
        self, states: Float[Tensor, "rows size"], words: Int[Tensor, " rows"]
    ) -> Float[Tensor, " rows"]:
        """Return the log probability of each word in its state."""
        losses = [
            functional.cross_entropy(
                functional.linear(some, self.embeddings, self.bias), wanted, reduction="none"
            )
            for some, wanted in zip(
                states.split(_ROWS_AT_ONCE), words.split(_ROWS_AT_ONCE), strict=True
            )
        ]
        return -torch.cat(losses)

    @torch.no_grad()
    def start_from_counts(self, sentences: Sequence[Words]) -> None:
        """Begin as a unigram model, which saves the first few hundred steps."""
        words = torch.tensor([word for sentence in sentences for word in sentence])
        self.bias.copy_(words.bincount(minlength=len(self.bias)).log1p())


def padded(rows: Sequence[Words], device: torch.device) -> Int[Tensor, "batch longest"]:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(device)
