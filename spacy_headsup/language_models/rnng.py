"""A recurrent neural network grammar over unlabelled binary trees."""

from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from .derivations import GENERATE, Closings, Derivations
from .inference import DifferenceNetwork, EdgeNetwork
from .settings import Architecture
from .words import WordLayer, Words

# By the stack's depth: whether it may generate a word, reduce its top two subtrees, or stop.
_ALLOWED = ((True, False, False), (True, False, True), (True, True, False))


class RNNG(nn.Module):
    """p(words, tree), and beside it the inference network's q(tree | words).

    A subtree is a TreeLSTM's hidden and cell vectors, side by side. A stack's state is the same
    for each layer of the stack LSTM, so the last layer's hidden vector is the last but one.
    """

    allowed: Tensor

    def __init__(self, architecture: Architecture, words: WordLayer) -> None:
        super().__init__()
        size = self.size = architecture.size
        self.words = words
        self.composition = nn.Linear(2 * size, 5 * size)
        self.cells = nn.ModuleList(nn.LSTMCell(size, size) for _ in range(architecture.layers))
        self.empty = nn.Parameter(torch.zeros(1, 2 * architecture.layers * size))
        self.actions = nn.Linear(size, len(_ALLOWED[0]))
        self.dropout = nn.Dropout(architecture.dropout)
        self.as_published, width = architecture.as_published, architecture.inference_size
        self.inference = (
            DifferenceNetwork(self.words.forward, size, width, architecture.dropout)
            if self.as_published
            else EdgeNetwork(width, words.known)
        )
        self.register_buffer("allowed", torch.tensor(_ALLOWED), persistent=False)

    def leaves(self, words: Int[Tensor, " rows"]) -> Float[Tensor, "rows subtree"]:
        hidden = self.words(words)
        return torch.cat([hidden, torch.zeros_like(hidden) if self.as_published else hidden], 1)

    def compose(self, children: Float[Tensor, "rows 2 subtree"]) -> Float[Tensor, "rows subtree"]:
        hidden, cells = children.chunk(2, dim=-1)
        gates, new = self.composition(hidden.flatten(1)).split(4 * self.size, dim=-1)
        keep, shown = gates.sigmoid().unflatten(1, (4, -1)).split(3, dim=1)
        cell = (keep * torch.cat([cells, new.tanh()[:, None]], dim=1)).sum(1)
        return torch.cat([shown.squeeze(1) * cell.tanh(), cell], dim=-1)

    def push(
        self, states: Float[Tensor, "rows state"], subtrees: Float[Tensor, "rows subtree"]
    ) -> Float[Tensor, "rows state"]:
        old, new, hidden = states.split(self.size, dim=-1), [], subtrees[:, : self.size]
        for layer, lstm in enumerate(self.cells):
            hidden, cell = lstm(self.dropout(hidden), old[2 * layer : 2 * layer + 2])
            new += [hidden, cell]
        return torch.cat(new, dim=-1)

    def summary(self, states: Float[Tensor, "rows state"]) -> Float[Tensor, "rows size"]:
        """Return what the next action and word are predicted from."""
        return self.dropout(states[:, -2 * self.size : -self.size])

    def action_log_probs(
        self, summaries: Float[Tensor, "rows size"], depths: Int[Tensor, " rows"]
    ) -> Float[Tensor, "rows 3"]:
        allowed = self.allowed[depths.clamp(max=len(_ALLOWED) - 1)]
        return self.actions(summaries).masked_fill(~allowed, -torch.inf).log_softmax(-1)

    def forward(
        self, pairs: Sequence[tuple[Words, Closings]], action_weight: float = 1.0
    ) -> Float[Tensor, " batch"]:
        """Return log p(words, tree) for each pair, with the actions' share of it weighted."""
        plan = Derivations.of(pairs, self.empty.device)
        subtrees = self.leaves(plan.leaves)
        for children in plan.children:
            taken = subtrees.index_select(0, children.flatten()).unflatten(0, (-1, 2))
            subtrees = torch.cat([subtrees, self.compose(taken)])
        states: list[Tensor] = [self.empty]
        tops = subtrees.index_select(0, plan.tops).split([len(below) for below in plan.below])
        for below, top in zip(plan.below, tops, strict=True):
            states.append(self.push(states[-1].index_select(0, below), top))
        summaries = self.summary(torch.cat(states))

        owner, stack, action, _ = plan.steps.unbind(1)
        actions = self.action_log_probs(summaries, plan.depths)[stack, action]
        # The softmax over words costs most, so it is taken once for each stack and word.
        word_owner, stack, _, word = plan.steps[action == GENERATE].unbind(1)
        known = self.words.known
        distinct, again = (stack * known + word).unique(return_inverse=True)
        words = self.words.log_probs(summaries.index_select(0, distinct // known), distinct % known)
        totals = actions.new_zeros(len(pairs)).index_add(0, owner, actions, alpha=action_weight)
        return totals.index_add(0, word_owner, words.index_select(0, again))
