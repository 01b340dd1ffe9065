import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spacy_headsup.charts.attention import DISTANCES, RANKING_KINDS, TREE_KINDS, attention_charts
from spacy_headsup.charts.gaps import tree_from_distances
from spacy_headsup.charts.plain import PlainAttentionCharts
from tests.support import shared_records

ROW_KINDS = ["spread", "peaked", "identical", "nearly identical", "one-hot", "causal"]


def make_attention(kind, words, seed):
    generator = np.random.default_rng(seed)
    rows = generator.random((words, words)) + 0.01
    return {
        "spread": rows,
        "peaked": rows**25 / (rows**25).sum(1, keepdims=True),
        "identical": np.tile(rows[0], (words, 1)),
        "nearly identical": rows[0] + 1e-3 * rows,
        "one-hot": np.eye(words)[generator.integers(words, size=words)],
        "causal": np.tril(rows),
    }[kind]


@pytest.mark.parametrize("record", shared_records("head_charts.jsonl"))
def test_worked_examples(record):
    [charts] = attention_charts([np.array([record["attention"]])], rank=True)
    for tree, kind in enumerate(TREE_KINDS):
        assert charts.costs[0, tree] == pytest.approx(record["trees"][kind]["cost"], abs=1e-4)
        spans = tree_from_distances(charts.heights[0, tree])
        assert set(spans) == set(map(tuple, record["trees"][kind]["spans"]))
    expected = [record["ranking_scores"][kind] for kind in RANKING_KINDS]
    assert charts.ranking_scores[0] == pytest.approx(expected, abs=1e-4)
    assert charts.heights[0].mean(axis=0) == pytest.approx(record["mean_distances"])


@given(st.sampled_from(ROW_KINDS), st.integers(1, 11), st.integers(0, 1000))
@example("spread", 1, 0)
@example("spread", 2, 0)
@example("identical", 9, 0)
@example("nearly identical", 9, 0)
@example("one-hot", 9, 0)
def test_compiled_charts_equal_the_oracle(kind, words, seed):
    attention = make_attention(kind, words, seed)
    [charts] = attention_charts([attention[None]], rank=True)
    oracles = {distance: PlainAttentionCharts(attention, distance) for distance in DISTANCES}
    for tree, name in enumerate(TREE_KINDS):
        distance, score = name.split("/")
        cost, spans = oracles[distance].parse(score)
        found = tree_from_distances(charts.heights[0, tree])
        assert charts.costs[0, tree] == pytest.approx(cost, abs=1e-4)
        assert sum(oracles[distance].span_score(score, *span) for span in found) < cost + 1e-4
        if kind in ("spread", "identical"):  # The others have near-ties.
            assert found == spans
    for which, name in enumerate(RANKING_KINDS):
        distance, score, cross = name.split("/")
        expected = oracles[distance].ranking_score(score, cross)
        assert charts.ranking_scores[0, which] == pytest.approx(expected, abs=1e-4)
    for which, oracle in enumerate(oracles.values()):
        assert charts.gap_distances[0, which] == pytest.approx(np.diag(oracle.between, 1), abs=1e-4)


def test_ties_go_to_the_leftmost_split():
    [charts] = attention_charts([np.ones((1, 5, 5))])
    assert (charts.heights == [4, 3, 2, 1]).all()


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_head_gets_the_same_result_in_any_lane_and_thread(threads):
    attention = np.stack([make_attention("peaked", 7, seed) for seed in range(21)])
    [together] = attention_charts([attention], rank=True, threads=threads)
    for head, alone in enumerate(attention_charts(list(attention[:, None]), rank=True)):
        assert (together.heights[head] == alone.heights[0]).all()
        assert (together.ranking_scores[head] == alone.ranking_scores[0]).all()


def test_an_empty_row_is_read_as_uniform():
    empty, uniform = make_attention("spread", 4, 0), make_attention("spread", 4, 0)
    empty[2], uniform[2] = 0, 1
    first, second = attention_charts([empty[None], uniform[None]])
    assert first.costs == pytest.approx(second.costs)
