"""The small model's layers in ONNX Runtime. The large products are done in 8 bits.

Every scale follows from the weights alone, so that no result depends on its batch.
"""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int8

from ...models.networks import SmallModel
from ...models.soundness import as_floats
from .onnx_writer import Graph

# A value is clipped at so many standard deviations of its widest column. Chosen on dev trees.
_DEVIATIONS = 4
# A token is read from two tables. About so many rows of the second are summed for it.
_TABLES, _SPELLINGS = ("word_vectors", "spelling"), 7
# Weights have 7 bits. Sums of 8 overflow on a processor without VNNI.
_LARGEST_WEIGHT = 63
_LEAST_GELU, _SATURATED, _NORM_EPSILON = -0.17, 30, 1e-5
# The biases of two hidden units, by ONNX's gates: input, output, forget and cell.
_EXTREME_UNITS = _SATURATED * np.array([[1, 1], [1, 1], [1, 1], [-1, 1]], np.float32)


class Bounded(NamedTuple):
    """A value in floats, and the size that it hardly ever passes."""

    name: str
    bound: float


class Steps(NamedTuple):
    """How bytes stand for floats."""

    size: np.ndarray
    zero: np.ndarray

    @classmethod
    def between(cls, least: float, most: float) -> "Steps":
        size = (most - least) / 254
        return cls(np.array(size, np.float32), np.array(math.ceil(-least / size), np.uint8))


class Bytes(NamedTuple):
    name: str
    steps: Steps


class Layers(Graph):
    """A graph to which a model's layers are added by their names."""

    def __init__(self, model: SmallModel) -> None:
        super().__init__()
        self._model = model

    def array(self, name: str) -> np.ndarray:
        return as_floats(self._model.arrays[name])

    def _sample(self, table: str) -> np.ndarray:
        rows = self._model.arrays[table]
        return as_floats(rows[:: 1 + len(rows) // 500])

    def linear(
        self, value: str | Bytes, layer: str, half: int | None = None, times: float = 1.0
    ) -> str:
        """Give all of the layer's outputs, or their first or second half."""
        weight, bias = (times * self.array(f"{layer}.{part}") for part in ("weight", "bias"))
        if half is not None:
            weight, bias = np.split(weight, 2)[half], np.split(bias, 2)[half]
        if isinstance(value, str):
            return self.op("Add", self.op("MatMul", value, weight.T), bias)
        rounded, steps = _rounded(weight)
        operands = value.name, rounded, value.steps.size, steps, value.steps.zero, "", bias
        return self.op("MatMulIntegerToFloat", *operands)

    def in_bytes(self, value: str, steps: Steps) -> Bytes:
        return Bytes(self.op("QuantizeLinear", value, *steps), steps)

    def _last_norm(self) -> tuple[np.ndarray, np.ndarray]:
        layer = f"context.{self._model.design.layers - 1}.norm"
        return self.array(f"{layer}.bias"), self.array(f"{layer}.weight")

    @property
    def state_steps(self) -> Steps:
        bound = _bound(*self._last_norm())
        return Steps.between(-bound, bound)

    @property
    def gap_steps(self) -> Steps:
        """A gap's vector is the GELU of its two neighbours' sides."""
        (shift, scale), weight = self._last_norm(), self.array("sides.weight")
        means = (weight @ shift + self.array("sides.bias")).reshape(2, -1).sum(axis=0)
        deviations = np.linalg.norm(weight * scale, axis=1).reshape(2, -1).sum(axis=0)
        return Steps.between(_LEAST_GELU, _bound(means, deviations))

    @property
    def projection_bound(self) -> float:
        weight, words, spelling = self.array("projection.weight"), *map(self._sample, _TABLES)
        sizes = np.sqrt([np.square(words).mean(), _SPELLINGS * np.square(spelling).mean()])
        spreads = np.repeat(sizes, [weight.shape[1] - spelling.shape[1], spelling.shape[1]])
        return _bound(self.array("projection.bias"), np.linalg.norm(weight * spreads, axis=1))

    def in_context(self, halved: Bounded, lengths: str, extremes: str, number: int) -> Bounded:
        """A layer adds twice its LSTM's output. Halving its input instead saves that product.

        The runtime takes its scales from the least and greatest input, and likewise from the
        hidden states of each step. So the input gets two columns of `extremes`, and each
        direction gets two units that are as low and as high as a unit can be at that step.
        """
        layer, size = f"context.{number}", self._model.design.size // 2
        bound = np.array(halved.bound, np.float32)
        inputs = self.op("Concat", halved.name, extremes, axis=2)
        ways = self._lstm(self.op("Clip", inputs, np.array(-bound), bound), lengths, layer)
        ways = self.op("Slice", ways, integers(0), integers(size), integers(3))
        both = self.op("Reshape", self.op("Transpose", ways, perm=[0, 2, 1, 3]), integers(0, 0, -1))
        times = 0.5 if number + 1 < self._model.design.layers else 1
        scale, shift = (times * self.array(f"{layer}.norm.{part}") for part in ("weight", "bias"))
        summed = self.op("Add", halved.name, both)
        normed = self.op("LayerNormalization", summed, scale, shift, epsilon=_NORM_EPSILON / 4)
        return Bounded(normed, _bound(shift, scale))

    def _lstm(self, inputs: str, lengths: str, layer: str) -> str:
        """The added units come last. They make a multiple of 4, which the runtime is quicker on."""
        size = self._model.design.size // 2
        added = 2 + -(size + 2) % 4

        def widened(name: str, columns: int) -> np.ndarray:
            padded = np.pad(self._gates(layer, name), [(0, 0), (0, 0), (0, added), (0, columns)])
            return padded.reshape(2, 4 * (size + added), -1)

        forward, forward_steps = _rounded(2 * widened("weight_ih", 2))
        recurrent, recurrent_steps = _rounded(widened("weight_hh", added))
        bias = self._gates(layer, "bias_ih") + self._gates(layer, "bias_hh")
        extreme = np.pad(_EXTREME_UNITS, [(0, 0), (0, added - 2)])
        bias = np.dstack([bias, [extreme, extreme]]).reshape(2, -1)
        zeros = np.zeros(bias.shape, np.int8)
        return self.op(
            "DynamicQuantizeLSTM",
            *(inputs, forward, recurrent, np.hstack([bias, 0 * bias]), lengths, "", "", ""),
            *(forward_steps, zeros, recurrent_steps, zeros),
            direction="bidirectional",
            hidden_size=size + added,
        )

    def _gates(self, layer: str, name: str) -> Float[np.ndarray, "2 4 size *inputs"]:
        """torch has the gates as input, forget, cell and output. ONNX has the output second."""
        ways = (self.array(f"{layer}.{way}.{name}_l0") for way in ("forwards", "backwards"))
        return np.array([[i, o, f, c] for i, f, c, o in (np.split(way, 4) for way in ways)])


def integers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def _bound(means: np.ndarray, deviations: np.ndarray) -> float:
    return float((abs(means) + _DEVIATIONS * abs(deviations)).max())


def _rounded(
    weight: Float[np.ndarray, "*ways outputs inputs"],
) -> tuple[Int8[np.ndarray, "*ways inputs outputs"], Float[np.ndarray, "*ways outputs"]]:
    """Return the weights as whole numbers of steps, and each output's step."""
    steps = abs(weight).max(axis=-1).clip(1e-9) / _LARGEST_WEIGHT
    return np.rint(weight / steps[..., None]).astype(np.int8).swapaxes(-1, -2), steps
