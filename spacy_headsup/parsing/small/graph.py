"""The small model's network as two graphs for ONNX Runtime. training/student.py is their oracle."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import onnx

from ...models.networks import SmallModel
from ...models.soundness import as_floats

_HEADER = '<ir_version: 9, opset_import: ["": 20]>'
# `kinds` is tokens by sentences, and indexes `embedded`. It gives gaps' vectors and spans' scores.
_SPANS = """
spans (float[?, ?] embedded, int64[?, ?] kinds, int32[?] lengths, float[?, ?, 1] is_token)
    => (float[?, ?, ?] gaps, float[?, ?, ?] products{outputs})
<int64[3] flat = {{0, 0, -1}}, int64[6] before = {{1, 0, 0, 0, 0, 0}},
    int64[6] after = {{0, 0, 0, 1, 0, 0}}, float two = {{2}}> {{
    projected = Linear(embedded, projection)
    x0 = Gather(projected, kinds)
    {layers}
    left = Linear(x{count}, left)
    right = Linear(x{count}, right)
    own_right = Mul(right, is_token)
    lefts = Pad(left, before)
    rights = Pad(own_right, after)
    sides = Add(lefts, rights)
    gaps = Gelu(sides)
    starts = Linear(gaps, starts)
    ends = Linear(gaps, ends)
    by_start = Transpose<perm = [1, 0, 2]>(starts)
    by_end = Transpose<perm = [1, 2, 0]>(ends)
    products = MatMul(by_start, by_end)
    {per_token}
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
_CHAINS = """
chains (float[?, ?] first_gaps, int64[?] firsts, float[?, ?] last_gaps, int64[?] lasts,
    int64[?] shape) => (float[?, ?] chances{outputs}) {{
    openings = Linear(first_gaps, opening)
    closings = Linear(last_gaps, closing)
    opened = Gather(openings, firsts)
    closed = Gather(closings, lasts)
    shaped = Gather(shapes, shape)
    summed = Sum(opened, closed, shaped)
    hidden = Gelu(summed)
    paired = Mul(opened, closed)
    joined = Add(hidden, paired)
    mixed = Linear(joined, mix)
    inner = Gelu(mixed)
    scores = Linear(inner, output)
    chances = Softmax(scores)
    {per_phrase}
}}
"""
_LINEAR = re.compile(r"(\w+) = Linear\((\w+), (\w+)\)")


def spans_graph(model: SmallModel) -> bytes:
    design, weights = model.design, _Weights(model)
    count, half = design.layers, design.size // 2
    per_token = ["tagger"] * bool(design.tags) + ["heads"] * design.has_heads
    text = _SPANS.format(
        layers="".join(_LAYER.format(n=n, following=n + 1, half=half) for n in range(count)),
        count=count,
        outputs="".join(f", float[?, ?, ?] {name}" for name in per_token),
        per_token="\n".join(f"{name} = Linear(x{count}, {name})" for name in per_token),
    )
    arrays = weights.linear("projection", "projection") | weights.linear("sides", "left", "right")
    arrays |= weights.linear("edges", "starts", "ends")
    for name in per_token:
        arrays |= weights.linear(name, name)
    for n in range(count):
        biases = [weights.both_ways(n, f"bias_{own}") for own in ("ih", "hh")]
        arrays |= {f"w{n}": weights.both_ways(n, "weight_ih"), f"b{n}": np.hstack(biases)}
        arrays |= {f"r{n}": weights.both_ways(n, "weight_hh")}
        arrays[f"scale{n}"] = weights[f"context.{n}.norm.weight"]
        arrays[f"shift{n}"] = weights[f"context.{n}.norm.bias"]
    return _serialised(text, arrays)


def chains_graph(model: SmallModel) -> bytes:
    weights = _Weights(model)
    arrays = weights.linear("roles", "opening", "closing") | {"shapes": weights["shapes.weight"]}
    arrays |= weights.linear("mix", "mix") | weights.linear("output", "output")
    if not model.design.roles:
        return _serialised(_CHAINS.format(outputs="", per_phrase=""), arrays)
    text = _CHAINS.format(outputs=", float[?, ?] odds", per_phrase="odds = Linear(inner, odds)")
    return _serialised(text, arrays | weights.linear("functions", "odds"))


def _serialised(text: str, arrays: Mapping[str, np.ndarray]) -> bytes:
    spelt_out = _LINEAR.sub(r"\1_product = MatMul(\2, \3_w) \1 = Add(\1_product, \3_b)", text)
    graph = onnx.parser.parse_model(_HEADER + spelt_out)
    graph.graph.initializer.extend(map(onnx.numpy_helper.from_array, arrays.values(), arrays))
    return graph.SerializeToString()


@dataclass(frozen=True)
class _Weights:
    model: SmallModel

    def __getitem__(self, name: str) -> np.ndarray:
        return as_floats(self.model.arrays[name])

    def linear(self, layer: str, *parts: str) -> dict[str, np.ndarray]:
        """Cut a layer's outputs into equal parts of these names."""
        both = {"w": self[f"{layer}.weight"].T, "b": self[f"{layer}.bias"]}
        return {
            f"{part}_{kind}": own
            for kind, whole in both.items()
            for part, own in zip(parts, np.split(whole, len(parts), -1), strict=True)
        }

    def both_ways(self, layer: int, name: str) -> np.ndarray:
        """torch has the gates as input, forget, cell and output. ONNX has the output second."""
        ways = (self[f"context.{layer}.{way}.{name}_l0"] for way in ("forwards", "backwards"))
        gates = (np.split(own, 4) for own in ways)
        return np.stack([np.concatenate([i, o, f, c]) for i, f, c, o in gates])
