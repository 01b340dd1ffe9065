"""The baseline: an LSTM language model."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from .settings import Architecture
from .words import WordLayer, Words, padded


class LSTM(nn.Module):
    """The `boundary` is a word after the vocabulary's, which starts a sentence and ends it."""

    def __init__(self, architecture: Architecture, words: WordLayer, boundary: int) -> None:
        super().__init__()
        size, layers, dropout = architecture.size, architecture.layers, architecture.dropout
        self.words, self.boundary = words, boundary
        self.lstm = nn.LSTM(size, size, layers, batch_first=True, dropout=dropout * (layers > 1))
        self.dropout = nn.Dropout(dropout)

    def forward(self, sentences: Sequence[Words]) -> Float[Tensor, "batch words+1"]:
        """Return the log probability of each word and then of the end, padded with 0."""
        device = self.words.bias.device
        tokens = padded([[self.boundary, *words, self.boundary] for words in sentences], device)
        lengths = torch.tensor([len(words) for words in sentences], device=device)
        real = torch.arange(tokens.shape[1] - 1, device=device) <= lengths[:, None]
        states, _ = self.lstm(self.dropout(self.words(tokens[:, :-1])))
        scores = self.words.log_probs(self.dropout(states[real]), tokens[:, 1:][real])
        return scores.new_zeros(real.shape).masked_scatter(real, scores)
