"""The stacks of a batch of derivations, as tensors of indices.

A stack is its top subtree and a pointer to the stack below. Given the trees, every stack that a
derivation passes through is known beforehand. So all subtrees of one height can be composed in
one step, and all stacks of one depth pushed in one, whatever trees they come from. Derivations
that agree on a subtree or a stack, as the sampled trees of one sentence mostly do, share it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Int
from torch import Tensor

from .words import Words

GENERATE, REDUCE, STOP = range(3)

# A binary tree, as the number of phrases that close after each word.
Closings = Sequence[int]


def closings_of(
    trees: Int[np.ndarray, "*trees words-1 2"],
) -> Int[np.ndarray, "*trees words"]:
    """Count the spans that end at each word. Padding, (0, 0), ends at none."""
    return (trees[..., 1, None] == np.arange(1, trees.shape[-2] + 2)).sum(-2)


@dataclass(frozen=True)
class Derivations:
    """Subtrees are numbered by height, leaves first, and stacks by depth, the empty one first."""

    leaves: Int[Tensor, " leaves"]
    # For each height from 1: each subtree's left and right child.
    children: Sequence[Int[Tensor, "subtrees 2"]]
    # For each depth from 1: the stack below, counted within its own depth.
    below: Sequence[Int[Tensor, " stacks"]]
    # The top subtree of each stack but the empty one, and the depth of each.
    tops: Int[Tensor, " stacks-1"]
    depths: Int[Tensor, " stacks"]
    # Every step: its derivation, its stack, its action and, for GENERATE, its word.
    steps: Int[Tensor, "steps 4"]

    @classmethod
    def of(cls, pairs: Iterable[tuple[Words, Closings]], device: torch.device) -> "Derivations":
        subtrees, stacks = _Levels(), _Levels()
        empty = stacks.add((-1, -1), 0)
        steps: list[int] = []
        for number, (words, closings) in enumerate(pairs):
            stack = empty
            for word, closing in zip(words, closings, strict=True):
                steps += number, stack, GENERATE, word
                top, under = subtrees.add((word, -1), 0), stack
                stack = stacks.add((under, top), stacks.levels[under] + 1)
                for _ in range(closing):
                    steps += number, stack, REDUCE, 0
                    under, left = stacks.parts[under]
                    height = max(subtrees.levels[left], subtrees.levels[top]) + 1
                    top = subtrees.add((left, top), height)
                    stack = stacks.add((under, top), stacks.levels[under] + 1)
            steps += number, stack, STOP, 0

        subtree_rank, (leaves, *phrases) = subtrees.by_level(device)
        stack_rank, (_, *pushed) = stacks.by_level(device)
        depths = torch.tensor(sorted(stacks.levels), device=device)
        rank_in_depth = stack_rank - torch.searchsorted(depths, depths)[stack_rank]
        table = torch.from_numpy(np.array(steps, np.int64)).to(device).view(-1, 4)
        table[:, 1] = stack_rank[table[:, 1]]
        return cls(
            leaves=leaves[:, 0],
            children=[subtree_rank[level] for level in phrases],
            below=[rank_in_depth[level[:, 0]] for level in pushed],
            tops=subtree_rank[torch.cat(pushed)[:, 1]],
            depths=depths,
            steps=table,
        )


class _Levels:
    """Distinct pairs, numbered as they are met, each with a level."""

    def __init__(self) -> None:
        self.parts: list[tuple[int, int]] = []
        self.levels: list[int] = []
        self._numbers: dict[tuple[int, int], int] = {}

    def add(self, parts: tuple[int, int], level: int) -> int:
        number = self._numbers.setdefault(parts, len(self.parts))
        if number == len(self.parts):
            self.parts.append(parts)
            self.levels.append(level)
        return number

    def by_level(self, device: torch.device) -> tuple[Tensor, Sequence[Tensor]]:
        """Return each pair's rank when they are sorted by level, and each level's pairs."""
        order = np.argsort(self.levels, kind="stable")
        parts = torch.from_numpy(np.array(self.parts, np.int64)[order]).to(device)
        ranks = torch.from_numpy(np.argsort(order)).to(device)
        return ranks, parts.split(np.bincount(self.levels).tolist())
