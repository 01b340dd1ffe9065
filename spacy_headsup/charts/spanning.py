"""The best dependency tree: a maximum spanning tree with one root. Arcs may cross."""

import numpy as np
from jaxtyping import Float, Int

# Far below any score, and still a number that sums do not overflow.
FORBIDDEN = -1e9
# Each root costs this, so that a tree has as few as it can.
_ROOT_COST = 1e5


def best_heads(
    scores: Float[np.ndarray, "pieces tokens heads"], lengths: Int[np.ndarray, " pieces"]
) -> Int[np.ndarray, "pieces tokens"]:
    """A root is its own head, and so is padding. As a head, padding must score FORBIDDEN."""
    places = np.arange(scores.shape[1])
    is_token = places < lengths[:, None]
    heads = np.where(is_token, scores.argmax(-1), places)
    # Each token's best head nearly always makes a tree: then all of them lead to the one root.
    tops, rows = heads, np.arange(len(heads))[:, None]
    for _ in range(len(places).bit_length()):
        tops = tops[rows, tops]
    has_one_top = ((tops == tops[:, :1]) | ~is_token).all(axis=1)
    has_root = ((heads == places) & is_token).any(axis=1)
    for piece in np.flatnonzero(~(has_one_top & has_root)):
        size = lengths[piece]
        heads[piece, :size] = _with_one_root(scores[piece, :size, :size])
    return heads


def _with_one_root(scores: Float[np.ndarray, "tokens heads"]) -> Int[np.ndarray, " tokens"]:
    size = len(scores)
    graph = np.full((size + 1, size + 1), -np.inf)
    graph[:size, :size], graph[:size, size] = scores, scores.diagonal().astype(float) - _ROOT_COST
    np.fill_diagonal(graph, -np.inf)
    heads = _spanning(graph)[:size]
    return np.where(heads == size, np.arange(size), heads)


def _spanning(graph: Float[np.ndarray, "nodes heads"]) -> Int[np.ndarray, " nodes"]:
    """Chu, Liu and Edmonds's algorithm, for a root that is the last node. It changes the graph.

    A cycle of best heads is merged into its first node, and is broken where that node's arc enters.
    """
    root = len(graph) - 1
    heads, nodes, merges = graph.argmax(axis=1), np.arange(root + 1), []
    while cycle := _cycle(heads.tolist()):
        first, inner_heads = cycle[0], heads[cycle]
        leaving = graph[cycle] - graph[cycle, inner_heads][:, None]
        dependents, governors = leaving.argmax(axis=0), graph[:, cycle].argmax(axis=1)
        graph[:, first] = graph[:, cycle].max(axis=1)
        graph[first] = leaving[dependents, nodes]
        graph[:, cycle[1:]] = graph[cycle[1:]] = graph[first, first] = -np.inf
        graph[cycle[1:], root] = 0  # Merged nodes wait at the root.
        merges.append((np.array(cycle), inner_heads, dependents, governors))
        heads = graph.argmax(axis=1)
    for members, inner_heads, dependents, governors in reversed(merges):
        outer_head = heads[members[0]]
        heads = np.where(heads == members[0], members[governors], heads)
        heads[members] = inner_heads
        heads[members[dependents[outer_head]]] = outer_head
    return heads


def _cycle(heads: list[int]) -> list[int]:
    walked_from = [*[-1] * (len(heads) - 1), len(heads)]
    for start in range(len(heads) - 1):
        node, path = start, []
        while walked_from[node] < 0:
            walked_from[node] = start
            path.append(node)
            node = heads[node]
        if walked_from[node] == start:
            return path[path.index(node) :]
    return []
