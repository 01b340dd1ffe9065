from collections import Counter

import numpy as np
import pytest
import torch

from spacy_headsup.charts.tree_crf import TreeCRF
from tests.language_models.support import every_tree

LENGTHS = [6, 1, 2, 3, 4, 5]


@pytest.fixture(params=[1.0, 30.0], ids=["flat", "peaked"])
def crf(request):
    generator = torch.Generator().manual_seed(0)
    scores = request.param * torch.randn(len(LENGTHS), 7, 7, generator=generator).double()
    return TreeCRF(scores.requires_grad_(), LENGTHS)


def enumerated(crf, row):
    trees = torch.from_numpy(every_tree(LENGTHS[row]))
    return crf.scores[row, trees[..., 0], trees[..., 1]].sum(1).log_softmax(0)


def assert_same_with_gradient(found, wanted, scores):
    torch.testing.assert_close(found, wanted)
    weights = torch.arange(1.0, len(found) + 1)
    ours, plain = (
        torch.autograd.grad((total * weights).sum(), scores) for total in (found, wanted)
    )
    torch.testing.assert_close(ours, plain)


def test_the_entropy_and_its_gradient_match_enumeration(crf):
    log_probs = [enumerated(crf, row) for row in range(len(LENGTHS))]
    wanted = torch.stack([-(row.exp() * row).sum() for row in log_probs])
    assert_same_with_gradient(crf.entropy(), wanted, crf.scores)


@pytest.mark.parametrize("row", range(len(LENGTHS)))
def test_log_probabilities_and_their_gradient_match_enumeration(crf, row):
    of_row = every_tree(LENGTHS[row])
    trees = np.zeros((len(LENGTHS), len(of_row), 5, 2), np.int64)
    trees[row, :, : of_row.shape[1]] = of_row
    assert_same_with_gradient(crf.log_probs(trees)[row], enumerated(crf, row), crf.scores)


def test_the_samples_frequencies_match_enumeration(crf):
    draws = 10_000
    samples = crf.sample(np.random.default_rng(0).random((len(LENGTHS), draws, 5)))
    for row, words in enumerate(LENGTHS):
        assert not samples[row, :, words - 1 :].any()
        drawn = samples[row, :, : words - 1].tolist()
        counts = Counter(frozenset(map(tuple, tree)) for tree in drawn)
        found = np.array([counts[frozenset(map(tuple, t))] for t in every_tree(words).tolist()])
        wanted = enumerated(crf, row).exp().detach().numpy()
        assert found.sum() == draws
        assert (abs(found - draws * wanted) <= 4 * np.sqrt(draws * wanted * (1 - wanted)) + 1).all()
