"""The small model's network as graphs for ONNX Runtime. training/student.py is their oracle."""

import numpy as np

from ...models.networks import SmallModel
from .layers import Bounded, Bytes, Layers, integers


def kinds_graph(model: SmallModel) -> bytes:
    """It gives the first state of each kind of token, halved as `in_context` takes it."""
    graph = Layers(model)
    embedded = graph.input("embedded", "float32", [None, None])
    return graph.serialised([graph.linear(embedded, "projection", times=0.5)])


def spans_graph(model: SmallModel) -> bytes:
    """It gives the gaps' vectors, the spans' scores, any scores of tags and of heads, and
    with arcs, their products, their scores by distance and the tokens' states.
    """
    graph, design = Layers(model), model.design
    projected = graph.input("projected", "float32", [None, None])
    # `kinds` is tokens by sentences, and indexes `projected`.
    kinds = graph.input("kinds", "int64", [None, None])
    lengths = graph.input("lengths", "int32", [None])
    is_token = graph.input("is_token", "float32", [None, None, 1])

    halved = Bounded(graph.op("Gather", projected, kinds), graph.projection_bound / 2)
    extremes = np.array([[-1e9, 1e9]], np.float32)
    pinned = graph.op("MatMul", graph.op("Transpose", is_token, perm=[1, 0, 2]), extremes)
    for number in range(design.layers):
        halved = graph.in_context(halved, lengths, pinned, number)
    states = graph.in_bytes(halved.name, graph.state_steps)
    states = states._replace(name=graph.op("Transpose", states.name, perm=[1, 0, 2]))

    left = graph.linear(states, "sides", half=0)
    right = graph.op("Mul", graph.linear(states, "sides", half=1), is_token)
    lefts = graph.op("Pad", left, integers(0, 1, 0, 0, 0, 0))
    rights = graph.op("Pad", right, integers(0, 0, 0, 0, 1, 0))
    gaps = graph.in_bytes(graph.op("Gelu", graph.op("Add", lefts, rights)), graph.gap_steps)
    starts = graph.linear(gaps, "edges", half=0, times=design.edge_size**-0.5)
    per_token = ["tagger"] * bool(design.tags) + ["heads"] * design.has_heads
    outputs = [gaps.name, _products(graph, starts, graph.linear(gaps, "edges", half=1))]
    outputs += [graph.linear(states, name) for name in per_token]
    if design.relations:
        outputs += _arcs(graph, states, design.edge_size)
    return graph.serialised(outputs)


def _products(graph: Layers, rows: str, columns: str) -> str:
    return graph.op("MatMul", rows, graph.op("Transpose", columns, perm=[0, 2, 1]))


def _arcs(graph: Layers, states: Bytes, size: int) -> list[str]:
    dependents, heads = (
        graph.op("Relu", graph.linear(states, "arcs.pairs", half)) for half in (0, 1)
    )
    products = _products(graph, graph.linear(dependents, "arcs.seeking", times=size**-0.5), heads)
    return [products, graph.linear(dependents, "arcs.reach"), states.name]


def relations_graph(model: SmallModel) -> bytes:
    """It gives the number of each arc's relation."""
    graph = Layers(model)
    states = (graph.input(name, "uint8", [None, None]) for name in ("dependents", "heads"))
    dependents, heads = (
        graph.op("Relu", graph.linear(Bytes(each, graph.state_steps), "arcs.links", half))
        for half, each in enumerate(states)
    )
    distances = graph.input("distances", "int64", [None])

    joined = graph.op("Concat", dependents, heads, graph.op("Mul", dependents, heads), axis=1)
    by_distance = graph.op("Gather", graph.array("arcs.distances.weight"), distances)
    hidden = graph.op("Relu", graph.op("Add", graph.linear(joined, "arcs.mix"), by_distance))
    scores = graph.linear(hidden, "arcs.output")
    return graph.serialised([graph.op("ArgMax", scores, axis=1, keepdims=0)])


def chains_graph(model: SmallModel) -> bytes:
    """It gives each phrase's chances of the chains of labels, and any odds of roles."""
    graph = Layers(model)
    gaps = (graph.input(name, "uint8", [None, None]) for name in ("first_gaps", "last_gaps"))
    opened, closed = (
        graph.linear(Bytes(each, graph.gap_steps), "roles", half) for half, each in enumerate(gaps)
    )
    shape = graph.input("shape", "int64", [None])

    shaped = graph.op("Gather", graph.array("shapes.weight"), shape)
    hidden = graph.op("Gelu", graph.op("Sum", opened, closed, shaped))
    joined = graph.op("Add", hidden, graph.op("Mul", opened, closed))
    inner = graph.op("Gelu", graph.linear(joined, "mix"))
    chances = graph.op("Softmax", graph.linear(inner, "output"))
    odds = [graph.linear(inner, "functions")] if model.design.roles else []
    return graph.serialised([chances, *odds])
