from itertools import product

import numpy as np
import pytest

from spacy_headsup.charts.spanning import FORBIDDEN, best_heads
from spacy_headsup.trees import Arcs


def is_tree(heads):
    arcs = Arcs.unlabelled(None if head == at else head for at, head in enumerate(heads))
    return arcs.heads.count(None) == 1 and len(arcs.top_down()) == len(heads)


def random_batch(lengths, seed):
    lengths = np.array(lengths)
    scores = np.random.default_rng(seed).normal(0, 3, (len(lengths), *2 * [lengths.max()]))
    is_padding = np.arange(lengths.max()) >= lengths[:, None, None]
    return np.where(is_padding, FORBIDDEN, scores).astype(np.float32), lengths


@pytest.mark.parametrize("size", range(1, 6))
def test_it_finds_the_best_of_all_trees_with_one_root(size):
    trees = np.array(list(filter(is_tree, product(range(size), repeat=size))))
    assert len(trees) == size ** (size - 1)  # Cayley's formula.
    scores, lengths = random_batch([size] * 200 + [7], seed=size)
    for chart, heads in zip(scores[:-1], best_heads(scores, lengths), strict=False):
        best = trees[chart[np.arange(size), trees].sum(axis=1).argmax()]
        assert heads.tolist() == [*best, *range(size, 7)]


def test_long_sentences_and_equal_scores_give_trees_too():
    scores, lengths = random_batch([300, 40, 9, 9], seed=0)
    scores[2, :, :9], scores[3, :, 1:] = 0, FORBIDDEN
    found = best_heads(scores, lengths)
    assert all(is_tree(heads[:size].tolist()) for heads, size in zip(found, lengths, strict=True))
    assert found[3, :9].tolist() == [0] * 9
