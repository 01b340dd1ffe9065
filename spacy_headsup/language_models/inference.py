"""The inference network: a BiLSTM that scores spans for a tree CRF."""

from collections.abc import Sequence

import torch
from torch import nn

from ..charts.tree_crf import TreeCRF
from .words import Words, padded


class InferenceNetwork(nn.Module):
    def __init__(self, size: int, words: int) -> None:
        super().__init__()
        self.boundary = words
        self.embeddings = nn.Embedding(words + 1, size)
        nn.init.normal_(self.embeddings.weight, std=0.3)
        # Two LSTMs on rows padded at the end are far faster on a CPU than one on packed rows.
        self.forwards = nn.LSTM(size, size, batch_first=True)
        self.backwards = nn.LSTM(size, size, batch_first=True)
        self.edges = nn.Linear(2 * size, 2 * size)
        self.score = nn.Linear(size, 1, bias=False)

    def forward(self, sentences: Sequence[Words], temperature: float = 1.0) -> TreeCRF:
        """Return q(tree | words) for each sentence."""
        device, lengths = self.score.weight.device, [len(words) for words in sentences]
        ahead = padded([[self.boundary, *words] for words in sentences], device)
        behind = padded([[self.boundary, *reversed(words)] for words in sentences], device)
        before, _ = self.forwards(self.embeddings(ahead))
        after, _ = self.backwards(self.embeddings(behind))
        gaps = torch.arange(ahead.shape[1], device=device)
        remaining = (torch.tensor(lengths, device=device)[:, None] - gaps).clamp(min=0)
        after = after.gather(1, remaining[..., None].expand_as(after))
        starts, ends = self.edges(torch.cat([before, after], dim=-1)).chunk(2, dim=-1)
        scores = self.score((starts[:, :, None] + ends[:, None]).relu()).squeeze(-1)
        return TreeCRF(scores / temperature, lengths)
