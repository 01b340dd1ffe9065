from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.charts.cky import best_tree, best_trees, uncrossed_best
from spacy_headsup.charts.gaps import span_votes, tree_from_distances
from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.evaluation.baselines import split_top_down
from tests.support import all_trees


@given(st.integers(1, 7), st.integers(0, 1000))
def test_best_tree_and_marginals_equal_enumeration(words, seed):
    scores = 3 * np.random.default_rng(seed).normal(size=(words + 1, words + 1))
    trees = all_trees(0, words)
    totals = np.array([sum(scores[span] for span in tree) for tree in trees])
    assert best_tree(scores) == trees[totals.argmax()]

    expected = np.zeros_like(scores)
    for tree, weight in zip(trees, np.exp(totals) / np.exp(totals).sum(), strict=True):
        for span in tree:
            expected[span] += weight
    marginals, log_total = span_marginals(scores)
    assert marginals == pytest.approx(expected)
    assert log_total == pytest.approx(np.log(np.exp(totals).sum()))


@given(st.lists(st.integers(1, 7), min_size=1, max_size=4), st.integers(0, 1000))
def test_a_batch_of_padded_charts_equals_enumeration(lengths, seed):
    scores = np.random.default_rng(seed).normal(size=(len(lengths), 8, 8))
    for chart, words, found in zip(scores, lengths, best_trees(scores, lengths), strict=True):
        assert found == max(all_trees(0, words), key=lambda tree: sum(chart[s] for s in tree))


def test_equal_scores_give_the_right_branching_tree_and_a_catalan_number():
    assert best_tree(np.zeros((5, 5))) == [(0, 4), (1, 4), (2, 4)]
    assert np.exp(span_marginals(np.zeros((8, 8)))[1]) == pytest.approx(132)


@given(st.lists(st.integers(0, 3), max_size=12))
def test_distances_split_at_the_leftmost_largest_gap(distances):
    def largest(start, end):
        return start + 1 + int(np.argmax(distances[start : end - 1]))

    assert tree_from_distances(np.array(distances)) == split_top_down(len(distances) + 1, largest)


def test_votes_are_shares_of_trees():
    heights = np.array([[3, 2, 1], [1, 2, 1], [1, 2, 3], [3, 1, 2]])
    counts = Counter(span for tree in heights for span in tree_from_distances(tree))
    votes = span_votes(heights)
    assert {span: 4 * votes[span] for span in zip(*votes.nonzero(), strict=True)} == counts


@given(
    st.lists(
        st.sets(st.sampled_from(list(combinations(range(7), 2))), min_size=1),
        min_size=1,
        max_size=3,
    ),
    st.integers(0, 99),
)
def test_the_uncrossed_spans_are_those_of_the_best_of_all_trees(charts, seed):
    rows = [(chart, *span) for chart, spans in enumerate(charts) for span in sorted(spans)]
    gains = np.random.default_rng(seed).uniform(0.01, 1, len(rows))
    kept = {
        row
        for row, is_kept in zip(rows, uncrossed_best(*np.array(rows).T, gains), strict=True)
        if is_kept
    }
    for chart in range(len(charts)):
        gain_of = {row[1:]: gain for row, gain in zip(rows, gains, strict=True) if row[0] == chart}
        best = max(
            all_trees(0, 6), key=lambda tree, gain_of=gain_of: sum(gain_of.get(s, 0) for s in tree)
        )
        wanted = {span for span in gain_of if span in best or span[1] - span[0] == 1}
        assert {row[1:] for row in kept if row[0] == chart} == wanted
