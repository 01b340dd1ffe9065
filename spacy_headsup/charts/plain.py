"""The paper's equations as they are written, in float64.

This is the oracle for the compiled charts. It ships because `headsup benchmark` times it.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations, product

import numpy as np
from jaxtyping import Float

from ..trees import Span

Row = Float[np.ndarray, " words"]


def jensen_shannon(p: Row, q: Row) -> float:
    middle = (p + q) / 2
    terms = (row[row > 0] * np.log(row[row > 0] / middle[row > 0]) for row in (p, q))
    divergence = sum(map(np.sum, terms)) / 2
    return float(np.sqrt(max(divergence, 0)))


def hellinger(p: Row, q: Row) -> float:
    return float(np.linalg.norm(np.sqrt(p) - np.sqrt(q)) / np.sqrt(2))


class PlainAttentionCharts:
    """One head's charts under one distance, "jsd" or "hellinger"."""

    def __init__(self, attention: Float[np.ndarray, "words words"], distance: str) -> None:
        rows = attention.astype(np.float64)
        self.rows = rows / rows.sum(axis=1, keepdims=True)
        self.distance = {"jsd": jensen_shannon, "hellinger": hellinger}[distance]
        self.between = [[self.distance(p, q) for q in self.rows] for p in self.rows]

    def span_score(self, kind: str, start: int, end: int) -> float:
        words = range(start, end)
        if kind == "pair":
            return float(np.mean([self.between[x][y] for x, y in combinations(words, 2)]))
        centre = self.rows[start:end].mean(axis=0)
        return float(np.mean([self.distance(self.rows[x], centre) for x in words]))

    def cross_score(self, kind: str, start: int, split: int, end: int) -> float:
        if kind == "pair":
            pairs = product(range(start, split), range(split, end))
            return float(np.mean([self.between[x][y] for x, y in pairs]))
        return self.distance(self.rows[start:split].mean(0), self.rows[split:end].mean(0))

    def parse(self, kind: str) -> tuple[float, list[Span]]:
        """Return the cheapest tree's cost and spans (Eq. 1 and 2)."""
        return self._chart(kind, lambda *_: 0.0, lambda _: 1.0)

    def ranking_score(self, kind: str, cross: str) -> float:
        """Return the whole sentence's value under Eq. 6 and 7."""
        return self._chart(
            kind, lambda *edges: self.cross_score(cross, *edges), lambda w: w / len(self.rows)
        )[0]

    def _chart(
        self, kind: str, cross: Callable[..., float], weight: Callable[[int], float]
    ) -> tuple[float, list[Span]]:
        @cache
        def best(start: int, end: int) -> tuple[float, list[Span]]:
            if end - start == 1:
                return 0.0, []
            costs = {
                split: best(start, split)[0] + best(split, end)[0] - cross(start, split, end)
                for split in range(start + 1, end)
            }
            split = next(s for s, cost in costs.items() if cost <= min(costs.values()) + 1e-7)
            cost = weight(end - start) * (self.span_score(kind, start, end) + costs[split])
            return cost, [(start, end), *best(start, split)[1], *best(split, end)[1]]

        return best(0, len(self.rows))
