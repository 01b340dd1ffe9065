"""The inference network: a BiLSTM that scores spans for a tree CRF."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from ..charts.tree_crf import TreeCRF
from ..training.generative.recipe import MAX_WORDS
from .words import Words, padded


class InferenceNetwork(nn.Module, ABC):
    # Two LSTMs on rows padded at the end are far faster on a CPU than one on packed rows.
    forwards: nn.LSTM
    backwards: nn.LSTM

    @abstractmethod
    def read(self, rows: Sequence[Words]) -> Float[Tensor, "batch words+1 inputs"]:
        """Return a vector for the edge, and then one for each word."""

    @abstractmethod
    def span_scores(self, gaps: Float[Tensor, "batch gaps 2*size"]) -> Tensor:
        """Return `scores[sentence, start, end]`, from the LSTMs' states at each gap."""

    def forward(self, sentences: Sequence[Words], temperature: float = 1.0) -> TreeCRF:
        """Return q(tree | words) for each sentence."""
        lengths, ahead = [len(words) for words in sentences], self.read(sentences)
        gaps = torch.arange(ahead.shape[1], device=ahead.device)
        remaining = torch.tensor(lengths, device=ahead.device)[:, None] - gaps

        def taken(vectors: Tensor, places: Tensor) -> Tensor:
            return vectors.gather(1, places.clamp(min=0)[..., None].expand_as(vectors))

        before, _ = self.forwards(ahead)
        after, _ = self.backwards(taken(ahead, (remaining + 1) * (gaps > 0)))
        scores = self.span_scores(torch.cat([before, taken(after, remaining)], dim=-1))
        return TreeCRF(scores / temperature, lengths)


class DifferenceNetwork(InferenceNetwork):
    """That of Kim et al. 2019. It reads the generator's embeddings, and each word's position."""

    def __init__(
        self, embed: Callable[[Tensor], Tensor], inputs: int, size: int, dropout: float
    ) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(inputs, size, batch_first=True) for _ in range(2))
        self.score = nn.Linear(size, 1, bias=False)
        self._embed, self.dropout = embed, nn.Dropout(dropout)
        self.positions = nn.Parameter(torch.zeros(MAX_WORDS + 1, inputs))
        self.edges, self.norm = nn.Linear(2 * size, size), nn.LayerNorm(size)

    def read(self, rows: Sequence[Words]) -> Tensor:
        words = self._embed(padded(rows, self.positions.device))
        places = self.positions[: words.shape[1] + 1]
        return self.dropout(nn.functional.pad(words, (0, 0, 1, 0)) + places)

    def span_scores(self, gaps: Tensor) -> Tensor:
        # The layer is linear, so it is applied once a gap, and the differences are taken after it.
        edges, count = self.edges(gaps), gaps.shape[1]
        starts, ends = torch.triu_indices(count, count, 2, device=gaps.device)
        spans = edges.index_select(1, ends) - edges.index_select(1, starts) + self.edges.bias
        scores = self.score(self.dropout(self.norm(spans.relu()))).squeeze(-1)
        chart = scores.new_zeros(len(gaps), count * count)
        return chart.index_copy(1, starts * count + ends, scores).unflatten(1, (count, count))


class EdgeNetwork(InferenceNetwork):
    """That of a model without `as_published`. It has embeddings of its own."""

    def __init__(self, size: int, words: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(words + 1, size)
        nn.init.normal_(self.embeddings.weight, std=0.3)
        self.forwards, self.backwards = (nn.LSTM(size, size, batch_first=True) for _ in range(2))
        self.edges = nn.Linear(2 * size, 2 * size)
        self.score = nn.Linear(size, 1, bias=False)

    def read(self, rows: Sequence[Words]) -> Tensor:
        edge, device = self.embeddings.num_embeddings - 1, self.score.weight.device
        return self.embeddings(padded([[edge, *words] for words in rows], device))

    def span_scores(self, gaps: Tensor) -> Tensor:
        starts, ends = self.edges(gaps).chunk(2, dim=-1)
        return self.score((starts[:, :, None] + ends[:, None]).relu()).squeeze(-1)
