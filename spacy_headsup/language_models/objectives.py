"""Sums over an RNNG's trees, by sampling: the importance estimate and the training objectives."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from ..charts.inside_shapes import Shape
from .derivations import closings_of
from .rnng import RNNG
from .words import Words


def joint_log_probs(
    rnng: RNNG,
    sentences: Sequence[Words],
    trees: Int[np.ndarray, "batch trees words-1 2"],
    action_weight: float = 1.0,
) -> Float[Tensor, "batch trees"]:
    """Return log p(words, tree). A tree that was drawn twice is scored once."""
    numbers: dict[tuple[tuple[int, ...], tuple[int, ...]], int] = {}
    places = [
        [numbers.setdefault((words, tuple(tree[: len(words)])), len(numbers)) for tree in drawn]
        for words, drawn in zip(map(tuple, sentences), closings_of(trees).tolist(), strict=True)
    ]
    scores = rnng(list(numbers), action_weight)
    return scores[torch.tensor(places, device=scores.device)]


def importance_estimate(
    rnng: RNNG,
    sentences: Sequence[Words],
    noise: Float[np.ndarray, "batch trees words-1"],
    temperature: float,
) -> Float[Tensor, " batch"]:
    """Return the log of an unbiased estimate of p(words)."""
    proposal = rnng.inference(sentences, temperature)
    trees = proposal.sample(noise)
    weights = joint_log_probs(rnng, sentences, trees) - proposal.log_probs(trees)
    return weights.logsumexp(1) - math.log(weights.shape[1])


def supervised_objective(
    rnng: RNNG, sentences: Sequence[Words], shapes: Sequence[Shape]
) -> Float[Tensor, " batch"]:
    """Return log p(words, tree) + log q(tree | words), which trains both networks."""
    trees = np.zeros((len(sentences), 1, max(map(len, sentences)) - 1, 2), np.int64)
    for row, shape in enumerate(shapes):
        if shape:
            trees[row, 0, : len(shape)] = [(start, end) for start, _, end in shape]
    both = joint_log_probs(rnng, sentences, trees) + rnng.inference(sentences).log_probs(trees)
    return both.squeeze(1)


def variational_bound(
    rnng: RNNG,
    sentences: Sequence[Words],
    samples: int,
    kl_weight: float = 1.0,
    *,
    frozen: bool = False,
) -> Float[Tensor, " batch"]:
    """Estimate E_q[log p(words, tree)] + H(q), with a gradient that is unbiased too.

    `kl_weight` weights the actions' log probability and the entropy. A `frozen` q gets no gradient.
    """
    with torch.set_grad_enabled(torch.is_grad_enabled() and not frozen):
        posterior = rnng.inference(sentences)
    shape = len(sentences), samples, max(map(len, sentences)) - 1
    trees = posterior.sample(torch.rand(shape, dtype=torch.float64).numpy())
    joint, log_q = joint_log_probs(rnng, sentences, trees, kl_weight), posterior.log_probs(trees)
    others = (joint.sum(1, keepdim=True) - joint) / (samples - 1)
    # Its value is 0, and its gradient is the score function's estimate for q.
    reinforce = (joint - others).detach() * (log_q - log_q.detach())
    return (joint + reinforce).mean(1) + kl_weight * posterior.entropy()
