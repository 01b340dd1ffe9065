"""An RNNG run on one sentence, an action at a time, with a list for its stack.

This is the oracle for the batched RNNG. It ships because `headsup benchmark` times it.
"""

import torch
from torch import Tensor

from .derivations import GENERATE, REDUCE, STOP, Closings
from .rnng import RNNG
from .words import Words


def plain_log_prob(rnng: RNNG, words: Words, closings: Closings) -> Tensor:
    """Return log p(words, tree)."""
    device = rnng.empty.device
    tokens = torch.tensor(words, device=device)
    actions = [action for count in closings for action in [GENERATE] + count * [REDUCE]] + [STOP]
    leaves = iter(rnng.leaves(tokens).split(1))
    subtrees: list[Tensor] = []
    states: list[Tensor] = [rnng.empty]
    met, depths = [], []
    for action in actions:
        met.append(states[-1])
        depths.append(len(subtrees))
        if action == STOP:
            break
        if action == GENERATE:
            subtrees.append(next(leaves))
        else:
            subtrees[-2:] = [rnng.compose(torch.stack(subtrees[-2:], dim=1))]
            del states[-2:]
        states.append(rnng.push(states[-1], subtrees[-1]))

    summaries, taken = rnng.summary(torch.cat(met)), torch.tensor(actions, device=device)
    choices = rnng.action_log_probs(summaries, torch.tensor(depths, device=device))
    generated = rnng.words.log_probs(summaries[taken == GENERATE], tokens)
    return choices.gather(1, taken[:, None]).sum() + generated.sum()
