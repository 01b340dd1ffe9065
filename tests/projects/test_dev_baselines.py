from types import SimpleNamespace

import numpy as np
import pytest

from projects.reports.dev_baselines import HeadChoice, choose_on_trees, heads_by_tree_cost
from spacy_headsup.charts.attention import attention_charts
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.evaluation import score_trees
from spacy_headsup.parsing.parser import assemble_trees
from spacy_headsup.training.observations import observe_all_heads
from spacy_headsup.trees import read_treebank
from tests.support import ROOT


@pytest.fixture(scope="module")
def gold():
    return read_treebank(ROOT / "projects" / "demo" / "trees.mrg").scorable()


@pytest.fixture(scope="module")
def seen(tiny_encoder, gold):
    return observe_all_heads(Encoder.load(tiny_encoder), [tree.sentence for tree in gold])


def test_the_fast_search_finds_what_the_scorer_prefers(seen, gold):
    def f1(choice):
        decoded = ((observed.piece, choice.decode(observed)) for observed in seen)
        trees = assemble_trees([tree.sentence for tree in gold], decoded)
        return score_trees(trees, gold).sentence_f1

    def best(groups, kinds, top_down=False):
        return max(f1(HeadChoice(g, kind, top_down)) for g in groups for kind in range(kinds))

    singles, layers = [(h,) for h in range(12)], [tuple(range(h, h + 4)) for h in (0, 4, 8)]
    expected = [best(singles + layers, 2, True), best(singles, 4), best(layers, 4)]
    expected.append(best([tuple(range(12))], 4))
    assert list(map(f1, choose_on_trees(seen, gold, 4).values())) == pytest.approx(expected)


def test_the_ablation_favours_a_head_whose_rows_are_all_alike():
    distinct, alike = np.eye(5) + 0.01, np.ones((5, 5))
    [charts] = attention_charts([np.stack([distinct, alike, distinct + alike / 4])])
    assert heads_by_tree_cost([SimpleNamespace(charts=charts)], 2) == [1, 2]
