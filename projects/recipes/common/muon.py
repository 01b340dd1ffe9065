"""Muon (Jordan et al. 2024), which trains the shipped networks in fewer steps than AdamW does.

torch's own multiplies in 16 bits, which most processors only emulate.
"""

import torch
from torch import Tensor, nn

from spacy_headsup.training.plan import TrainingSettings

_MOMENTUM = 0.9
# Directions whose squared share of the strongest is below this are taken for noise.
_FLOOR = 1e-5
# The steps are about as large as AdamW's, so one rate serves both.
_STEP_SIZE = 0.2
_HIDDEN_LAYERS = "projection", "context", "roles", "sides", "edges", "mix", "reducer"


class Muon(torch.optim.AdamW):
    """Hidden layers' matrices move equally in all of their momentum's directions."""

    def __init__(self, network: nn.Module, settings: TrainingSettings) -> None:
        self._matrices = {
            weights: None
            for name, weights in network.named_parameters()
            if weights.ndim == 2 and name.startswith(_HIDDEN_LAYERS)
        }
        rate, decay = settings.learning_rate, settings.weight_decay
        super().__init__(network.parameters(), rate, settings.betas, weight_decay=decay, fused=True)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        [group] = self.param_groups
        for weights in (matrix for matrix in self._matrices if matrix.grad is not None):
            state = self.state[weights]
            if not state:  # AdamW wants a step in each state that it loads.
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weights))
            ahead = weights.grad.lerp(
                state["momentum"].lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM
            )
            size = group["lr"] * _STEP_SIZE * max(weights.shape) ** 0.5
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            weights.sub_(_orthogonal(ahead), alpha=size)
            weights.grad = None
        super().step()


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-20)
    squares, axes = torch.linalg.eigh(matrix @ matrix.T)
    return (axes * squares.clamp(min=_FLOOR * squares[-1] + 1e-20).rsqrt()) @ axes.T @ matrix
