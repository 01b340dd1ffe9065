"""The batched RNNG's speed, as a ratio to the one-sentence oracle's in the same run."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..charts.tree_crf import TreeCRF
from ..encoders.devices import default_device, seeded
from ..language_models.derivations import closings_of
from ..language_models.plain import plain_log_prob
from ..language_models.rnng import RNNG
from ..language_models.settings import preset
from ..language_models.words import WordLayer

SENTENCES = 32
SHORTEST, LONGEST = 10, 30


def measure(repeats: int = 3) -> dict[str, Any]:
    """Time both in turns, with the "cpu" preset's sizes. Each time is the best of `repeats`."""
    recipe, chooser = preset("cpu"), np.random.default_rng(0)
    with seeded():
        words = WordLayer(recipe.vocabulary_size, recipe.architecture.size)
        rnng = RNNG(recipe.architecture, words).to(default_device()).eval()
    lengths = chooser.integers(SHORTEST, LONGEST + 1, SENTENCES).tolist()
    uniform = TreeCRF(torch.zeros(SENTENCES, LONGEST + 1, LONGEST + 1), lengths)
    trees = closings_of(uniform.sample(chooser.random((SENTENCES, 1, LONGEST - 1))))
    pairs = [
        (chooser.integers(recipe.vocabulary_size, size=words).tolist(), tree[0][:words])
        for words, tree in zip(lengths, trees.tolist(), strict=True)
    ]

    def timed(score: Callable[[], Tensor]) -> tuple[float, Tensor]:
        rnng.zero_grad()
        started = time.perf_counter()
        scores = score()
        scores.sum().backward()
        scores = scores.detach().cpu()  # waits for a GPU
        return time.perf_counter() - started, scores

    ways = lambda: rnng(pairs), lambda: torch.stack([plain_log_prob(rnng, *p) for p in pairs])
    turns = [[timed(way) for way in ways] for _ in range(repeats)]
    batched, oracle = (min(turn[side][0] for turn in turns) for side in (0, 1))
    ours, theirs = (scores for _, scores in turns[0])
    return {
        "sentences": SENTENCES,
        "shortest": min(lengths),
        "longest": max(lengths),
        "size": rnng.size,
        "vocabulary": recipe.vocabulary_size,
        "batched_seconds": batched,
        "oracle_seconds": oracle,
        "speedup": oracle / batched,
        "log_probability": ours.mean().item(),
        "largest_difference": (ours - theirs).abs().max().item(),
        "device": str(default_device()),
        "threads": torch.get_num_threads(),
    }
