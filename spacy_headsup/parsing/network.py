"""A stored model as a network in torch, and back."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, Self, TypeVar

import numpy as np
import torch
from jaxtyping import Float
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


def on_device(array: np.ndarray, like: Tensor) -> Tensor:
    """A GPU need not finish its work first."""
    return torch.from_numpy(array).to(like.device, non_blocking=True)


class Padding:
    """Between the vectors of a batch's sentences one after another, and a row for each sentence."""

    def __init__(self, lengths: Sequence[int] | np.ndarray, like: Tensor) -> None:
        self.lengths = np.asarray(lengths)
        self.is_token = np.arange(self.lengths.max()) < self.lengths[:, None]
        self._places = on_device(np.flatnonzero(self.is_token), like)

    def added(self, vectors: Float[Tensor, "all_tokens size"]) -> Float[Tensor, "batch most size"]:
        zeros = vectors.new_zeros(self.is_token.size, vectors.shape[1])
        return zeros.index_copy(0, self._places, vectors).view(*self.is_token.shape, -1)

    def removed(self, rows: Float[Tensor, "batch most size"]) -> Float[Tensor, "all_tokens size"]:
        return rows.flatten(0, 1).index_select(0, self._places)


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
