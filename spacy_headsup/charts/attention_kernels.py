"""The compiled attention charts (the paper's Eq. 1 to 7), for eight heads at a time.

Every table's last axis is the lanes. Where an axis has length 2, it is Jensen-Shannon then
Hellinger, or pair then characteristic. numba's cache does not notice a change to `lanes.py`:
touch this file after one.
"""

from typing import Any

import numpy as np
from numba import njit

from .compiling import kernel
from .lanes import LANES, broadcast, load, sqrt, store, where_less

_kernel = kernel(error_model="numpy")
_inlined = njit(inline="always")

# Costs this close are a tie, so that float32 rounding does not choose the split.
_TIE = 2e-6
# Keeps 0 / 0 and slow subnormal numbers out of the distances.
_FLOOR = 1e-16


@_inlined
def _distances(first: np.ndarray, row: int, second: np.ndarray, other: int, n: int) -> Any:
    """Return both distances between two rows, each held as its square and fourth roots.

    A column adds (√p - √q)² to twice the squared Hellinger distance, and the same times a smooth
    function of r = (pq)^¼ / (√p + √q) to the Jensen-Shannon divergence. The polynomial is a minimax
    fit to that function, within 1.3e-6 of it. Unlike a difference of entropies, this needs no
    logarithm and loses no digits when the rows are nearly the same.
    """
    divergence, squares = broadcast(0.0), broadcast(0.0)
    for column in range(n):
        a, b = load(first, (row, column, 0)), load(second, (other, column, 0))
        r = load(first, (row, column, 1)) * load(second, (other, column, 1)) / (a + b)
        r2 = r * r
        low = (0.34657325 - 4.09156878e-05 * r) + r2 * (0.699085582 - 0.245967452 * r)
        high = (4.71622636 * r - 1.01478049) + r2 * (5.11509129 * r - 7.32792392)
        square = (a - b) * (a - b)
        squares = squares + square
        divergence = divergence + square * (low + (r2 * r2) * high)
    return sqrt(divergence), sqrt(squares * 0.5)


@_inlined
def _store_roots(roots: np.ndarray, row: int, column: int, probability: Any) -> None:
    root = sqrt(probability)
    store(roots, (row, column, 0), root)
    store(roots, (row, column, 1), sqrt(root))


@_inlined
def _span_row(start: int, end: int) -> int:
    return end * (end - 1) // 2 + start


@_kernel
def _normalised_rows(attention: np.ndarray, first_head: int) -> np.ndarray:
    heads, n, _ = attention.shape
    rows = np.empty((n, n, LANES), np.float32)
    for lane in range(LANES):
        head = min(first_head + lane, heads - 1)
        for word in range(n):
            total = 0.0
            for column in range(n):
                total += attention[head, word, column]
            for column in range(n):
                # A word without wordpieces has an empty row, which we read as uniform.
                share = attention[head, word, column] / total if total > 0 else 1 / n
                rows[word, column, lane] = max(share, _FLOOR)
    return rows


@_kernel
def _span_scores(rows: np.ndarray, keep_means: bool) -> Any:
    """Return Eq. 3 and 4 for every span, and what the cross scores need."""
    n = len(rows)
    roots = np.empty((n, n, 2, LANES), np.float32)
    for word in range(n):
        for column in range(n):
            _store_roots(roots, word, column, load(rows, (word, column)))

    # between[distance, x, y] is first f(x, y), then its sum over the words x to y - 1.
    between = np.zeros((2, n + 1, n + 1, LANES), np.float32)
    neighbours = np.empty((2, n - 1, LANES), np.float32)
    for later in range(1, n):
        for word in range(later - 1, -1, -1):
            both = _distances(roots, word, roots, later, n)
            for d in range(2):
                store(between, (d, word, later), both[d] + load(between, (d, word + 1, later)))
                if word == later - 1:
                    store(neighbours, (d, word), both[d])

    scores = np.zeros((2, 2, n + 1, n + 1, LANES), np.float32)
    pair_sums = np.zeros((2, n + 1, n + 1, LANES), np.float32)
    means = np.empty((n * (n + 1) // 2 if keep_means else 1, n, 2, LANES), np.float32)
    running = np.empty((n, LANES), np.float32)
    for start in range(n):
        running[:] = 0
        for end in range(start + 1, n + 1):
            width = end - start
            mean = _span_row(start, end) if keep_means else 0
            for column in range(n):
                total = load(running, (column,)) + load(rows, (end - 1, column))
                store(running, (column,), total)
                _store_roots(means, mean, column, total * (1 / width))
            if width == 1:
                continue
            jensen_shannon, hellinger = broadcast(0.0), broadcast(0.0)
            for word in range(start, end):
                both = _distances(roots, word, means, mean, n)
                jensen_shannon, hellinger = jensen_shannon + both[0], hellinger + both[1]
            store(scores, (0, 1, start, end), jensen_shannon / width)
            store(scores, (1, 1, start, end), hellinger / width)
            for d in range(2):
                total = load(pair_sums, (d, start, end - 1)) + load(between, (d, start, end - 1))
                store(pair_sums, (d, start, end), total)
                store(scores, (d, 0, start, end), total / (width * (width - 1) // 2))
    return scores, pair_sums, means, neighbours


@_kernel
def _cheapest_splits(scores: np.ndarray, chart: np.ndarray, splits: np.ndarray) -> None:
    """Fill `chart` with Eq. 1 and 2, and `splits` with each span's leftmost cheapest split."""
    n = len(scores) - 1
    for width in range(2, n + 1):
        for start in range(n - width + 1):
            end = start + width
            best, chosen = broadcast(np.inf), broadcast(start + 1)
            for split in range(start + 1, end):
                cost = load(chart, (start, split)) + load(chart, (split, end))
                chosen = where_less(cost + _TIE, best, split, chosen)
                best = where_less(cost, best, cost, best)
            store(chart, (start, end), best + load(scores, (start, end)))
            store(splits, (start, end), chosen)


@_kernel
def _read_heights(splits: np.ndarray, lane: int, heights: np.ndarray, nodes: np.ndarray) -> None:
    """Give each gap the height of the node that splits there. `nodes` is scratch space."""
    n = len(splits) - 1
    nodes[0, 0], nodes[0, 1], nodes[0, 2] = 0, n, 0
    count = 1
    for index in range(n - 1):
        start, end = nodes[index, 0], nodes[index, 1]
        split = int(splits[start, end, lane])
        nodes[index, 3] = split - 1
        heights[split - 1] = 1
        for left, right in ((start, split), (split, end)):
            if right - left > 1:
                nodes[count, 0], nodes[count, 1], nodes[count, 2] = left, right, split - 1
                count += 1
    for index in range(n - 2, 0, -1):
        parent_gap, gap = nodes[index, 2], nodes[index, 3]
        heights[parent_gap] = max(heights[parent_gap], heights[gap] + 1)


@_kernel
def _ranking_chart(scores: np.ndarray, pair_sums: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Return Eq. 6 and 7 at the root, by distance, span score and cross score."""
    n = scores.shape[2] - 1
    chart = np.zeros((n + 1, n + 1, 8, LANES), np.float32)
    best = np.empty((8, LANES), np.float32)
    for width in range(2, n + 1):
        for start in range(n - width + 1):
            end = start + width
            best[:] = np.inf
            for split in range(start + 1, end):
                apart = _distances(means, _span_row(start, split), means, _span_row(split, end), n)
                for d in range(2):
                    inside = load(pair_sums, (d, start, split)) + load(pair_sums, (d, split, end))
                    across = load(pair_sums, (d, start, end)) - inside
                    crosses = across * (1 / ((split - start) * (end - split))), apart[d]
                    for which in range(4 * d, 4 * d + 4):
                        cost = load(chart, (start, split, which)) + load(chart, (split, end, which))
                        cost = cost - crosses[which % 2]
                        lowest = load(best, (which,))
                        store(best, (which,), where_less(cost, lowest, cost, lowest))
            for which in range(8):
                span_score = load(scores, (which // 4, which // 2 % 2, start, end))
                store(chart, (start, end, which), (span_score + load(best, (which,))) * (width / n))
    return chart[0, n].copy()


@_kernel
def fill_charts(
    attention: np.ndarray,
    first_head: int,
    stop_head: int,
    heights: np.ndarray,
    costs: np.ndarray,
    gap_distances: np.ndarray,
    ranking_scores: np.ndarray,
    rank: bool,
) -> None:
    """Fill the outputs' rows for a range of heads. The sentence has two or more words."""
    n = attention.shape[1]
    chart = np.zeros((n + 1, n + 1, LANES), np.float32)
    splits = np.zeros((n + 1, n + 1, LANES), np.float32)
    nodes = np.empty((n, 4), np.int64)
    for block in range(first_head, stop_head, LANES):
        lanes = min(LANES, stop_head - block)
        scores, pair_sums, means, neighbours = _span_scores(
            _normalised_rows(attention, block), rank
        )
        for tree in range(4):
            _cheapest_splits(scores[tree // 2, tree % 2], chart, splits)
            for lane in range(lanes):
                costs[block + lane, tree] = chart[0, n, lane]
                _read_heights(splits, lane, heights[block + lane, tree], nodes)
        for lane in range(lanes):
            for d in range(2):
                for gap in range(n - 1):
                    gap_distances[block + lane, d, gap] = neighbours[d, gap, lane]
        if rank:
            values = _ranking_chart(scores, pair_sums, means)
            for lane in range(lanes):
                for which in range(8):
                    ranking_scores[block + lane, which] = values[which, lane]
