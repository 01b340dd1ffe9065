"""`BothWays` layers on ONNX Runtime, which starts on a short sentence five times as fast."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import onnx
import torch
from jaxtyping import Float
from torch import Tensor

from ..encoders.runtime import Runner
from .context import BothWays

_GRAPH = """
<ir_version: 8, opset_import: ["": 17]>
context (float[?, ?, ?] inputs, int32[?] lengths) => (float[?, ?, ?] outputs)
<float two = {{2}}, int64[3] flat = {{0, 0, -1}}> {{
    x0 = Transpose<perm = [1, 0, 2]>(inputs)
    {layers}
    outputs = Transpose<perm = [1, 0, 2]>(x{count})
}}
"""
_LAYER = """
    ways{n} = LSTM<direction = "bidirectional", hidden_size = {half}>
        (x{n}, w{n}, r{n}, b{n}, lengths)
    sides{n} = Transpose<perm = [0, 2, 1, 3]>(ways{n})
    both{n} = Reshape(sides{n}, flat)
    twice{n} = Mul(both{n}, two)
    sum{n} = Add(x{n}, twice{n})
    x{following} = LayerNormalization(sum{n}, scale{n}, shift{n})
"""


class QuickContext:
    """It gives what `in_context` gives, for the weights that the layers have now."""

    def __init__(self, layers: Iterable[BothWays]) -> None:
        self._run = Runner(partial(_graph, list(layers)))

    def __call__(
        self, vectors: Float[Tensor, "batch tokens size"], lengths: Sequence[int]
    ) -> Float[Tensor, "batch tokens size"]:
        inputs = {"inputs": vectors.numpy(), "lengths": np.array(lengths, np.int32)}
        return torch.from_numpy(self._run(**inputs)[0])


def _graph(layers: Sequence[BothWays]) -> bytes:
    half = layers[0].forwards.hidden_size
    lines = (_LAYER.format(n=n, following=n + 1, half=half) for n in range(len(layers)))
    model = onnx.parser.parse_model(_GRAPH.format(layers="".join(lines), count=len(layers)))
    for number, layer in enumerate(layers):
        weights = {
            "w": _both_ways(layer, "weight_ih_l0"),
            "r": _both_ways(layer, "weight_hh_l0"),
            "b": torch.cat([_both_ways(layer, "bias_ih_l0"), _both_ways(layer, "bias_hh_l0")], 1),
            "scale": layer.norm.weight,
            "shift": layer.norm.bias,
        }
        for name, value in weights.items():
            array = value.detach().cpu().numpy()
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, f"{name}{number}"))
    return model.SerializeToString()


def _both_ways(layer: BothWays, name: str) -> Tensor:
    """torch has the gates as input, forget, cell and output. ONNX has the output second."""
    weights = torch.stack([getattr(way, name) for way in (layer.forwards, layer.backwards)])
    return weights.unflatten(1, (4, -1))[:, [0, 3, 1, 2]].flatten(1, 2)
