"""Muon (Jordan et al. 2024), which trains the shipped networks in fewer steps than AdamW does.

torch's own multiplies in 16 bits, which most processors only emulate, and a matrix at a time.
"""

from collections import defaultdict

import torch
from jaxtyping import Float
from torch import Tensor, nn

from spacy_headsup.training.plan import TrainingSettings

_MOMENTUM = 0.9
# The paper's polynomial, which brings a matrix's singular values near to 1 in so many steps.
_POLYNOMIAL, _STEPS = (3.4445, -4.7750, 2.0315), 5
# The steps are about as large as AdamW's, so one rate serves both.
_STEP_SIZE = 0.2
_HIDDEN_LAYERS = "projection", "context", "roles", "sides", "edges", "mix", "reducer"
_HIDDEN_LAYERS += "arcs.pairs", "arcs.links", "arcs.seeking", "arcs.mix"


class Muon(torch.optim.AdamW):
    """Hidden layers' matrices move equally in all of their momentum's directions."""

    def __init__(self, network: nn.Module, settings: TrainingSettings) -> None:
        self._by_shape: dict[torch.Size, list[nn.Parameter]] = defaultdict(list)
        for name, weights in network.named_parameters():
            if weights.ndim == 2 and name.startswith(_HIDDEN_LAYERS):
                self._by_shape[weights.shape].append(weights)
        rate, decay = settings.learning_rate, settings.weight_decay
        super().__init__(network.parameters(), rate, settings.betas, weight_decay=decay, fused=True)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        rate, decay = (self.param_groups[0][key] for key in ("lr", "weight_decay"))
        for shape, alike in self._by_shape.items():
            if matrices := [weights for weights in alike if weights.grad is not None]:
                steps = _orthogonal(torch.stack(list(map(self._ahead, matrices))))
                for weights, step in zip(matrices, steps, strict=True):
                    weights.mul_(1 - rate * decay)
                    weights.sub_(step, alpha=rate * _STEP_SIZE * max(shape) ** 0.5)
                    weights.grad = None
        super().step()

    def _ahead(self, weights: Tensor) -> Tensor:
        state = self.state[weights]
        if not state:  # AdamW wants a step in each state that it loads.
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weights))
        return weights.grad.lerp(state["momentum"].lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM)


def _orthogonal(matrices: Float[Tensor, "batch rows columns"]) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    first, third, fifth = _POLYNOMIAL
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-20)
    for _ in range(_STEPS):
        squares = matrices @ matrices.mT
        factors = torch.baddbmm(squares, squares, squares, beta=third, alpha=fifth)
        matrices = torch.baddbmm(matrices, factors, matrices, beta=first)
    return matrices
