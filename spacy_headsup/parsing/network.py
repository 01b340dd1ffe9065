"""A stored model as a network in torch, and back."""

from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ..encoders.devices import seeded
from ..models.networks import Weights
from ..models.soundness import as_floats

M = TypeVar("M", bound=Weights)


class Network(nn.Module, Generic[M]):
    """Its constructor takes a design."""

    MODEL: type[M]
    design: Any

    @classmethod
    def new(cls, design: Any, seed: int = 0) -> Self:
        with seeded(seed):
            return cls(design).eval()

    @classmethod
    def of(cls, model: M) -> Self:
        with model.FORMAT.expecting_fields(model.source):
            load_weights(network := cls.new(model.design), model.arrays)
        return network

    def rounded(self, name: str, weights: Tensor) -> Tensor:
        """Return some weights in the precision in which they are stored."""
        return weights

    def stored(self) -> M:
        weights = {name: self.rounded(name, tensor) for name, tensor in self.state_dict().items()}
        return self.MODEL(self.design, as_arrays(weights))


def as_arrays(weights: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in weights.items()}


def load_weights(network: nn.Module, arrays: Mapping[str, np.ndarray]) -> None:
    network.load_state_dict(
        {name: torch.tensor(as_floats(array)) for name, array in arrays.items()}
    )


def head_scorer(size: int, is_wanted: bool) -> nn.Linear | None:
    if not is_wanted:
        return None
    layer = nn.Linear(size, 1)
    nn.init.zeros_(layer.weight)
    return layer


def sparse_output(size: int, answers: int) -> nn.Linear | None:
    """Return a layer for some questions, if there are any, whose answer is nearly always no."""
    if not answers:
        return None
    layer = nn.Linear(size, answers)
    nn.init.constant_(layer.bias, -5)
    return layer
