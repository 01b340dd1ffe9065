"""A distribution over binary trees from span scores: log probabilities, entropy and samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from .compiling import kernel
from .marginals import span_marginals


@dataclass(frozen=True)
class TreeCRF:
    """For each sentence, p(tree) grows with the exponent of the sum of `scores[start, end]`.

    A tree is its spans of two or more words, and then (0, 0) as padding.
    """

    scores: Float[Tensor, "batch words+1 words+1"]
    lengths: Sequence[int]

    def log_probs(
        self, trees: Int[np.ndarray, "batch trees words-1 2"]
    ) -> Float[Tensor, "batch trees"]:
        starts, ends = torch.from_numpy(trees).to(self.scores.device).unbind(-1)
        rows = torch.arange(len(trees), device=self.scores.device)[:, None, None]
        totals = (self.scores[rows, starts, ends] * (ends > 0)).sum(-1)
        return totals - self.log_partition()[:, None]

    def log_partition(self) -> Float[Tensor, " batch"]:
        return self._differentiable(span_marginals)

    def entropy(self) -> Float[Tensor, " batch"]:
        return self._differentiable(_entropy)

    def sample(
        self, noise: Float[np.ndarray, "batch trees words-1"]
    ) -> Int[np.ndarray, "batch trees words-1 2"]:
        """Draw trees, with one number from [0, 1) for each split."""
        trees = np.zeros((*noise.shape, 2), np.int64)
        for row, chart in enumerate(self._charts()):
            _sample(chart, noise[row], trees[row])
        return trees

    def _charts(self) -> list[np.ndarray]:
        padded = self.scores.detach().cpu().numpy()
        rows = zip(padded, self.lengths, strict=True)
        return [chart[: words + 1, : words + 1].astype(np.float64) for chart, words in rows]

    def _differentiable(self, program: Callable[[np.ndarray], tuple[np.ndarray, float]]) -> Tensor:
        """Run a compiled chart that returns its own gradient, and hand that to autograd."""
        slopes, values = np.zeros(self.scores.shape), np.zeros(len(self.scores))
        for row, chart in enumerate(self._charts()):
            slopes[row, : len(chart), : len(chart)], values[row] = program(chart)
        return torch.from_numpy(values).to(self.scores) + sloping(self.scores, slopes)


def sloping(charts: Float[Tensor, "batch a b"], slopes: np.ndarray) -> Float[Tensor, " batch"]:
    """Return zeros whose gradient is `slopes`."""
    return ((charts - charts.detach()) * torch.from_numpy(slopes).to(charts)).sum((1, 2))


@kernel()
def _inside(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each span the log sum over its subtrees, and their expected score."""
    inside, expected = np.zeros(scores.shape), np.zeros(scores.shape)
    for end in range(2, len(scores)):
        for start in range(end - 2, -1, -1):
            splits = slice(start + 1, end)
            halves = inside[start, splits] + inside[splits, end]
            weights = np.exp(halves - halves.max())
            below = (weights * (expected[start, splits] + expected[splits, end])).sum()
            inside[start, end] = scores[start, end] + halves.max() + np.log(weights.sum())
            expected[start, end] = scores[start, end] + below / weights.sum()
    return inside, expected


@kernel()
def _share(scores: np.ndarray, inside: np.ndarray, start: int, split: int, end: int) -> float:
    halves = inside[start, split] + inside[split, end]
    return np.exp(scores[start, end] + halves - inside[start, end])


@kernel()
def _entropy(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the entropy's gradient, minus each span's covariance with the score, and itself."""
    words = len(scores) - 1
    inside, expected = _inside(scores)
    marginal, covariance = np.zeros(scores.shape), np.zeros(scores.shape)
    marginal[0, words] = 1.0
    for end in range(words, 1, -1):
        for start in range(end - 1):
            for split in range(start + 1, end):
                share = _share(scores, inside, start, split, end)
                gain = scores[start, end] + expected[start, split] + expected[split, end]
                passed = covariance[start, end] + marginal[start, end] * (
                    gain - expected[start, end]
                )
                for left, right in ((start, split), (split, end)):
                    if right - left > 1:
                        marginal[left, right] += share * marginal[start, end]
                        covariance[left, right] += share * passed
    return -covariance, inside[0, words] - expected[0, words]


@kernel()
def _sample(scores: np.ndarray, noise: np.ndarray, trees: np.ndarray) -> None:
    words = len(scores) - 1
    inside, _ = _inside(scores)
    for number in range(len(trees) if words > 1 else 0):
        spans, found = trees[number], 1
        spans[0, 1] = words
        for index in range(words - 1):
            start, end = spans[index, 0], spans[index, 1]
            split, rest = start, noise[number, index]
            while rest >= 0 and split < end - 1:
                split += 1
                rest -= _share(scores, inside, start, split, end)
            for left, right in ((start, split), (split, end)):
                if right - left > 1:
                    spans[found, 0], spans[found, 1] = left, right
                    found += 1
