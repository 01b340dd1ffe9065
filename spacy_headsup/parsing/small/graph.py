"""The small model's network as graphs for ONNX Runtime. training/student.py is their oracle."""

import numpy as np

from ...models.networks import SmallModel
from ...models.soundness import as_floats
from .onnx_writer import Graph


def spans_graph(model: SmallModel) -> bytes:
    """It gives the gaps' vectors, the spans' scores, any scores of tags and of heads, and
    with arcs, their products, their scores by distance and the tokens' vectors for relations.
    """
    graph, design = _Layers(model), model.design
    embedded = graph.input("embedded", "float32", [None, None])
    # `kinds` is tokens by sentences, and indexes `embedded`.
    kinds = graph.input("kinds", "int64", [None, None])
    lengths = graph.input("lengths", "int32", [None])
    is_token = graph.input("is_token", "float32", [None, None, 1])

    states = graph.op("Gather", graph.linear(embedded, "projection"), kinds)
    for layer in range(design.layers):
        states = graph.in_context(states, lengths, f"context.{layer}")
    left = graph.linear(states, "sides", half=0)
    right = graph.op("Mul", graph.linear(states, "sides", half=1), is_token)
    lefts = graph.op("Pad", left, np.array([1, 0, 0, 0, 0, 0], np.int64))
    rights = graph.op("Pad", right, np.array([0, 0, 0, 1, 0, 0], np.int64))
    gaps = graph.op("Gelu", graph.op("Add", lefts, rights))
    starts = graph.op("Transpose", graph.linear(gaps, "edges", half=0), perm=[1, 0, 2])
    ends = graph.op("Transpose", graph.linear(gaps, "edges", half=1), perm=[1, 2, 0])
    per_token = ["tagger"] * bool(design.tags) + ["heads"] * design.has_heads
    outputs = [gaps, graph.op("MatMul", starts, ends)]
    outputs += [graph.linear(states, name) for name in per_token]
    return graph.serialised([*outputs, *(graph.arcs(states) if design.relations else ())])


def relations_graph(model: SmallModel) -> bytes:
    """It gives the number of each arc's relation."""
    graph = _Layers(model)
    dependents, heads = (graph.input(n, "float32", [None, None]) for n in ("dependents", "heads"))
    distances = graph.input("distances", "int64", [None])

    joined = graph.op("Concat", dependents, heads, graph.op("Mul", dependents, heads), axis=1)
    by_distance = graph.op("Gather", graph.array("arcs.distances.weight"), distances)
    hidden = graph.op("Relu", graph.op("Add", graph.linear(joined, "arcs.mix"), by_distance))
    scores = graph.linear(hidden, "arcs.output")
    return graph.serialised([graph.op("ArgMax", scores, axis=1, keepdims=0)])


def chains_graph(model: SmallModel) -> bytes:
    """It gives each phrase's chances of the chains of labels, and any odds of roles."""
    graph = _Layers(model)
    first_gaps = graph.input("first_gaps", "float32", [None, None])
    last_gaps = graph.input("last_gaps", "float32", [None, None])
    firsts, lasts, shape = (graph.input(n, "int64", [None]) for n in ("firsts", "lasts", "shape"))

    opened = graph.op("Gather", graph.linear(first_gaps, "roles", half=0), firsts)
    closed = graph.op("Gather", graph.linear(last_gaps, "roles", half=1), lasts)
    shaped = graph.op("Gather", graph.array("shapes.weight"), shape)
    hidden = graph.op("Gelu", graph.op("Sum", opened, closed, shaped))
    joined = graph.op("Add", hidden, graph.op("Mul", opened, closed))
    inner = graph.op("Gelu", graph.linear(joined, "mix"))
    chances = graph.op("Softmax", graph.linear(inner, "output"))
    odds = [graph.linear(inner, "functions")] if model.design.roles else []
    return graph.serialised([chances, *odds])


class _Layers(Graph):
    """A graph to which a model's layers are added by their names."""

    def __init__(self, model: SmallModel) -> None:
        super().__init__()
        self._model = model

    def array(self, name: str) -> np.ndarray:
        return as_floats(self._model.arrays[name])

    def linear(self, value: str, layer: str, half: int | None = None) -> str:
        """Give all of the layer's outputs, or their first or second half."""
        weight, bias = self.array(f"{layer}.weight"), self.array(f"{layer}.bias")
        if half is not None:
            weight, bias = np.split(weight, 2)[half], np.split(bias, 2)[half]
        return self.op("Add", self.op("MatMul", value, weight.T), bias)

    def arcs(self, states: str) -> list[str]:
        by_sentence = self.op("Transpose", states, perm=[1, 0, 2])
        dependents, heads = (
            self.op("Relu", self.linear(by_sentence, "arcs.pairs", half)) for half in (0, 1)
        )
        seeking = self.linear(dependents, "arcs.seeking")
        products = self.op("MatMul", seeking, self.op("Transpose", heads, perm=[0, 2, 1]))
        links = self.op("Relu", self.linear(by_sentence, "arcs.links"))
        return [products, self.linear(dependents, "arcs.reach"), links]

    def in_context(self, states: str, lengths: str, layer: str) -> str:
        weights = [self._both_ways(layer, name) for name in ("weight_ih", "weight_hh")]
        bias = np.hstack([self._both_ways(layer, name) for name in ("bias_ih", "bias_hh")])
        size = self._model.design.size // 2
        ways = self.op(
            "LSTM", states, *weights, bias, lengths, direction="bidirectional", hidden_size=size
        )
        sides = self.op("Transpose", ways, perm=[0, 2, 1, 3])
        both = self.op("Reshape", sides, np.array([0, 0, -1], np.int64))
        summed = self.op("Add", states, self.op("Mul", both, np.array(2, np.float32)))
        scale, shift = self.array(f"{layer}.norm.weight"), self.array(f"{layer}.norm.bias")
        return self.op("LayerNormalization", summed, scale, shift)

    def _both_ways(self, layer: str, name: str) -> np.ndarray:
        """torch has the gates as input, forget, cell and output. ONNX has the output second."""
        ways = (self.array(f"{layer}.{way}.{name}_l0") for way in ("forwards", "backwards"))
        gates = (np.split(way, 4) for way in ways)
        return np.stack([np.concatenate([i, o, f, c]) for i, f, c, o in gates])
