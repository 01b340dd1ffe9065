import pytest
import torch

from spacy_headsup.training.losses import bracket_loss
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
