from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.charts.ranked import log_sum, ranked_trees
from spacy_headsup.trees.tree import crosses
from tests.support import all_trees


def every_tree(options, is_flat):
    """Try every option on every span."""
    size = len(options) - 1
    spans = [(a, b) for a in range(size) for b in range(size, a, -1)]
    if is_flat:
        sets = [[]]
        for span in spans:
            sets += [
                [*brackets, span]
                for brackets in sets
                if not any(crosses(span, o) for o in brackets)
            ]
        sets = [brackets for brackets in sets if size == 1 or (0, size) in brackets]
    else:
        sets = all_trees(0, size)
    for brackets in sets:
        for chosen in product(range(1, options.shape[2]), repeat=len(brackets)):
            phrases = [(*span, option) for span, option in zip(brackets, chosen, strict=True)]
            if (score := sum(options[cell] for cell in phrases)) > -np.inf:
                yield score, phrases


@given(st.integers(1, 4), st.integers(1, 30), st.booleans(), st.integers(0, 999))
def test_the_ranking_and_the_sum_are_those_of_all_trees(size, k, is_flat, seed):
    rng, size = np.random.default_rng(seed), size + (not is_flat) * 2
    options = rng.normal(size=(size + 1, size + 1, 3))
    options[..., 2][rng.random(options.shape[:2]) < 0.5] = -np.inf
    options[..., 0] = 0 if is_flat else -np.inf
    if not is_flat:
        options[range(size), range(1, size + 1)] = 0, -np.inf, -np.inf
    wanted, found = sorted(every_tree(options, is_flat), reverse=True), ranked_trees(options, k)
    assert [tree.phrases for tree in found] == [phrases for _, phrases in wanted[:k]]
    assert [tree.score for tree in found] == pytest.approx([score for score, _ in wanted[:k]])
    assert log_sum(options) == pytest.approx(np.logaddexp.reduce([score for score, _ in wanted]))
