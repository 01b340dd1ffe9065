"""The paper's other parsers, which choose heads on gold trees, and its ranking ablation.

Each works on observations of all heads, so every head's trees are computed once for all of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from numba import njit

from spacy_headsup.charts.gaps import gap_spans, tree_from_distances
from spacy_headsup.errors import HeadsupError
from spacy_headsup.training.observations import Observation
from spacy_headsup.trees import GoldTree, Node

PAPER_TOP_K = 20


@dataclass(frozen=True)
class HeadChoice:
    """Some heads, and which of each head's trees (or distances, if top-down) to average."""

    heads: tuple[int, ...]
    kind: int
    top_down: bool = False

    def decode(self, observation: Observation) -> list[Node]:
        distances = _distances(observation, self.top_down)[list(self.heads), self.kind]
        return [Node(*span) for span in tree_from_distances(distances.sum(axis=0))]


def _distances(observation: Observation, top_down: bool) -> Float[np.ndarray, "heads kinds gaps"]:
    charts = observation.charts
    return (charts.gap_distances if top_down else charts.heights).astype(np.float64)


def choose_on_trees(
    observations: Sequence[Observation], gold: Sequence[GoldTree], heads_per_layer: int
) -> dict[str, HeadChoice]:
    """Return each parser's best configuration, by sentence F1 on these trees."""
    whole = [
        (seen, gold[seen.piece.index])
        for seen in observations
        if len(seen.sentence) == len(gold[seen.piece.index].tree) and len(seen.sentence.words) > 1
    ]
    if not whole:
        raise HeadsupError("Choosing heads needs gold trees of two or more words.")
    targets = [_Target.of(truth) for _, truth in whole]
    heads = len(observations[0].charts.heights)
    singles = [(head,) for head in range(heads)]
    layers = [tuple(range(at, at + heads_per_layer)) for at in range(0, heads, heads_per_layer)]

    def f1(groups: Sequence[tuple[int, ...]], top_down: bool) -> Float[np.ndarray, "groups kinds"]:
        members = np.zeros((len(groups), heads))
        for row, group in enumerate(groups):
            members[row, list(group)] = 1
        merged = (np.tensordot(members, _distances(seen, top_down), 1) for seen, _ in whole)
        return np.mean(
            [target.f1(tree) for target, tree in zip(targets, merged, strict=True)], axis=0
        )

    def best(groups: Sequence[tuple[int, ...]], top_down: bool = False) -> HeadChoice:
        table = f1(groups, top_down)
        group, kind = divmod(int(table.argmax()), table.shape[1])
        return HeadChoice(groups[group], kind, top_down)

    # Each kind of tree has its own best heads, and is then judged on their ensemble.
    tops = [tuple(np.argsort(-kind)[:PAPER_TOP_K].tolist()) for kind in f1(singles, False).T]
    top_kind = int(f1(tops, False).diagonal().argmax())
    return {
        "top-down, best head or layer": best([*singles, *layers], top_down=True),
        "chart, best head": best(singles),
        "chart, best layer": best(layers),
        f"chart, top {PAPER_TOP_K} heads": HeadChoice(tops[top_kind], top_kind),
    }


@dataclass(frozen=True)
class _Target:
    """A gold tree, laid out for scoring many trees over the parser's words at once."""

    starts: np.ndarray
    ends: np.ndarray
    is_gold: np.ndarray

    @classmethod
    def of(cls, gold: GoldTree) -> "_Target":
        # The parser tells words by their characters and the scorer by their tags, so they differ.
        scored_before = np.cumsum([0, *gold.is_scored])
        words = np.array(gold.sentence.word_positions)
        starts, ends = scored_before[np.append(words, 0)], scored_before[np.append(0, words + 1)]
        is_gold = np.zeros((len(gold.scored) + 1,) * 2, bool)
        for span in gold.scored.inner_spans():
            is_gold[span] = True
        return cls(starts, ends, is_gold)

    def f1(self, distances: Float[np.ndarray, "groups kinds gaps"]) -> np.ndarray:
        trees = distances.reshape(-1, distances.shape[-1])
        return trees_f1(trees, self.starts, self.ends, self.is_gold).reshape(distances.shape[:2])


@njit
def trees_f1(
    distances: Float[np.ndarray, "trees gaps"],
    starts: Int[np.ndarray, " gaps+2"],
    ends: Int[np.ndarray, " gaps+2"],
    is_gold: np.ndarray,
) -> Float[np.ndarray, " trees"]:
    """Return each tree's F1, from 0 to 1. `starts` and `ends` map its spans into `is_gold`."""
    f1, gold, length = np.ones(len(distances)), is_gold.sum(), len(is_gold) - 1
    last_seen_in = np.full(is_gold.shape, -1)
    for tree in range(len(distances)):
        spans, matched, predicted = gap_spans(distances[tree]), 0, 0
        for gap in range(len(spans)):
            start, end = starts[spans[gap, 0]], ends[spans[gap, 1]]
            is_root = spans[gap, 1] - spans[gap, 0] > len(spans)
            if not is_root and 1 < end - start < length and last_seen_in[start, end] != tree:
                last_seen_in[start, end] = tree
                matched, predicted = matched + is_gold[start, end], predicted + 1
        if predicted + gold:
            f1[tree] = 2 * matched / (predicted + gold)
    return f1


def heads_by_tree_cost(observations: Sequence[Observation], k: int) -> list[int]:
    """Rank by Eq. 1 and 2 alone. That favours heads whose rows are all alike."""
    costs = np.sum([seen.charts.costs.mean(axis=1) for seen in observations], axis=0)
    return np.argsort(costs, kind="stable")[:k].tolist()
