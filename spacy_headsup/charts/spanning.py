"""The best dependency tree: a maximum spanning tree with one root. Arcs may cross."""

import numpy as np
from jaxtyping import Float, Int

# Far below any score, and still a number that sums do not overflow.
FORBIDDEN = -1e9
# The head of a node that is merged into another. As an index, it is the root's.
_MERGED = -1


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


def _with_one_root(scores: Float[np.ndarray, "tokens heads"]) -> list[int]:
    size = len(scores)
    graph = np.full((size + 1, size + 1), -np.inf)
    graph[:size, :size], graph[:size, size] = scores, scores.diagonal()
    np.fill_diagonal(graph, -np.inf)
    return [at if head == size else head for at, head in enumerate(_spanning(graph)[:size])]


def _spanning(graph: Float[np.ndarray, "nodes heads"]) -> list[int]:
    """Chu, Liu and Edmonds's algorithm, for a root that is the last node. It changes the graph.

    A cycle of best heads is merged into its first node, and is broken where that node's arc enters.
    While several nodes hang on the root, its arcs lose just enough to make one leave it
    (Gabow and Tarjan 1984).
    """
    root = len(graph) - 1
    heads, merges = [*graph[:root].argmax(axis=1).tolist(), _MERGED], []
    while True:
        if cycle := _cycle(heads):
            first, members, inner_heads = cycle[0], np.array(cycle), [heads[at] for at in cycle]
            leaving = graph[members] - graph[members, inner_heads][:, None]
            entering = graph[:, members]
            graph[first], graph[:, first] = leaving.max(axis=0), entering.max(axis=1)
            graph[first, first] = graph[:, members[1:]] = -np.inf
            merges.append((cycle, inner_heads, leaving, entering))
            heads = [first if head in cycle else head for head in heads]
            for at in cycle:
                heads[at] = _MERGED
            heads[first] = int(graph[first].argmax())
        elif len(tops := [at for at in range(root) if heads[at] == root]) > 1:
            others = graph[tops, :root]
            margins = graph[tops, root] - others.max(axis=1)
            weakest = margins.argmin()
            graph[:, root] -= margins[weakest]
            heads[tops[weakest]] = int(others[weakest].argmax())
        else:
            break
    for cycle, inner_heads, leaving, entering in reversed(merges):
        outer_head = heads[cycle[0]]
        for at in [at for at, head in enumerate(heads) if head == cycle[0]]:
            heads[at] = cycle[entering[at].argmax()]
        for at, head in zip(cycle, inner_heads, strict=True):
            heads[at] = head
        heads[cycle[leaving[:, outer_head].argmax()]] = outer_head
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
