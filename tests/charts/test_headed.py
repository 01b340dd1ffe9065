import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.charts.headed import ARC_LIMIT, headed_marginals
from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.parsing.decoding import FORCED
from spacy_headsup.training.losses import log_partition


def headed_trees(start, end):
    """Yield each tree's head, its spans, and its dependencies."""
    if end - start == 1:
        yield start, [], []
    for split in range(start + 1, end):
        for left, left_spans, left_arcs in headed_trees(start, split):
            for right, right_spans, right_arcs in headed_trees(split, end):
                spans, arcs = [(start, end), *left_spans, *right_spans], left_arcs + right_arcs
                yield left, spans, [(right, left), *arcs]
                yield right, spans, [(left, right), *arcs]


def plain_log_partition(spans, arcs, words):
    scores = [
        sum(spans[span] for span in its_spans) + sum(arcs[arc] for arc in its_arcs)
        for _, its_spans, its_arcs in headed_trees(0, words)
    ]
    return torch.stack(scores).logsumexp(0)


@given(st.integers(2, 5), st.integers(0, 1000))
def test_the_sum_and_its_gradients_equal_enumeration(words, seed):
    generator = np.random.default_rng(seed)
    spans = torch.tensor(3 * generator.normal(size=(2, 6, 6)), requires_grad=True)
    arcs = torch.tensor(3 * generator.normal(size=(2, 5, 5)), requires_grad=True)
    found = log_partition(spans, arcs, [words, 2])
    wanted = torch.stack(list(map(plain_log_partition, spans, arcs, [words, 2])))
    torch.testing.assert_close(found, wanted)
    slopes = (
        torch.autograd.grad(totals[0] - 2 * totals[1], (spans, arcs)) for totals in (found, wanted)
    )
    torch.testing.assert_close(*slopes)


@pytest.mark.parametrize("words", [2, 9, 40])
def test_without_dependency_scores_the_spans_have_their_plain_probabilities(words):
    spans = 4 * np.random.default_rng(0).normal(size=(words + 1, words + 1))
    found = headed_marginals(spans, np.zeros((words, words)))[0]
    np.testing.assert_allclose(found, span_marginals(spans)[0], atol=1e-9)


def test_the_longest_sentence_with_the_most_extreme_scores_gives_a_distribution():
    generator = np.random.default_rng(0)
    spans = 50 * generator.normal(size=(101, 101))
    spans[10, 60] = FORCED
    found, arcs, _ = headed_marginals(spans, generator.choice([-1, 1], (100, 100)) * ARC_LIMIT)
    assert (found.sum(), arcs.sum(), found[10, 60]) == pytest.approx((99, 99, 1))


def test_one_word_has_one_tree():
    assert headed_marginals(np.ones((2, 2)), np.ones((1, 1)))[2] == 0
