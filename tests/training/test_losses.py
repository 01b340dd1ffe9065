from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.training.losses import bracket_loss, crossings
from spacy_headsup.training.ragged import Ragged
from spacy_headsup.trees.tree import crosses
from tests.support import all_trees


def plain_loss(chart, words, brackets):
    trees = all_trees(0, words)
    scores = torch.stack([sum(chart[span] for span in tree) for tree in trees])
    allowed = [not any(crosses(a, b) for a in tree for b in brackets) for tree in trees]
    return scores.logsumexp(0) - scores[allowed].logsumexp(0)


@pytest.mark.parametrize(
    "brackets", [[], [(1, 4)], [(0, 2), (2, 6), (3, 6), (4, 6)]], ids=["none", "partial", "whole"]
)
def test_the_loss_and_its_gradient_equal_enumeration(brackets):
    scores = torch.randn(2, 7, 7, generator=torch.Generator().manual_seed(0)).requires_grad_()
    found = bracket_loss(scores, torch.zeros(2, 6, 6), [6, 3], [brackets, [(0, 2)]])
    wanted = (plain_loss(scores[0], 6, brackets) + plain_loss(scores[1], 3, [(0, 2)])) / 9
    torch.testing.assert_close(found, wanted)
    torch.testing.assert_close(*(torch.autograd.grad(loss, scores) for loss in (found, wanted)))


@given(st.lists(st.sets(st.tuples(st.integers(0, 5), st.integers(1, 4))), min_size=1, max_size=3))
def test_crossings_are_counted_as_one_by_one(batch):
    batch = [[(start, min(start + width, 6), 0) for start, width in spans] for spans in batch]
    found = crossings(Ragged.of(batch, 3), 7)
    for row, phrases in enumerate(batch):
        for span in combinations(range(7), 2):
            assert found[row, *span] == sum(crosses(span, phrase[:2]) for phrase in phrases)


@given(st.lists(st.lists(st.integers(0, 9), max_size=4), min_size=1), st.randoms())
def test_ragged_rows_are_taken_as_from_lists(lists, chance):
    chosen = chance.choices(range(len(lists)), k=5)
    taken = Ragged.of(lists, 1).take(np.array(chosen))
    rows = [(row, *pair) for row, at in enumerate(chosen) for pair in enumerate(lists[at])]
    assert list(zip(taken.examples, taken.places, taken.columns[0], strict=True)) == rows
