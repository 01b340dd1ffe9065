"""The teachers, on a toy language whose words' states are noisy codes of their classes."""

import numpy as np
import pytest
import torch

from spacy_headsup import grammars
from spacy_headsup.charts.cky import best_tree
from spacy_headsup.encoders.pieces import Encoded, Piece
from spacy_headsup.models.identity import EncoderIdentity
from spacy_headsup.training import grammar_teacher
from spacy_headsup.training.grammar_teacher import GrammarTeacher
from spacy_headsup.training.self_training import SelfTraining, probabilities
from spacy_headsup.trees import Sentence
from tests.grammar_support import known_grammar

ENCODER = EncoderIdentity(
    name="toy",
    model_type="toy",
    layers=1,
    heads_per_layer=1,
    width=16,
    vocabulary=1,
    fingerprint="",
    sketch=(),
)


@pytest.fixture(scope="module")
def trees():
    return [tree for tree in grammars.sample(known_grammar(), 400, max_words=9) if len(tree) > 3]


def features(tags):
    codes = torch.eye(16)[[int(tag.removeprefix("T-")) for tag in tags]]
    states = (codes + 0.05 * torch.randn(codes.shape))[:, None]
    return Encoded(
        Piece(0, 0, Sentence.from_tokens(["word"] * len(tags))), states=states, layers=[1]
    )


@pytest.fixture(scope="module")
def examples(trees):
    torch.manual_seed(0)
    return [features(tree.tags) for tree in trees]


@pytest.fixture(scope="module")
def noisy(trees):
    """A teacher that leans to the true spans, and errs at random."""
    generator, charts = np.random.default_rng(0), []
    for tree in trees:
        charts.append(0.6 * generator.random((len(tree) + 1,) * 2, np.float32))
        for span in tree.inner_spans():
            charts[-1][span] += 0.25
    return charts


def recall(trees, charts):
    found = [t.inner_spans() & set(best_tree(c)) for t, c in zip(trees, charts, strict=True)]
    return sum(map(len, found)) / sum(len(tree.inner_spans()) for tree in trees)


@pytest.fixture(autouse=True)
def few_clusters(monkeypatch):
    monkeypatch.setattr(grammar_teacher, "_CLUSTERS", 12)  # The toy has five classes of word.


@pytest.mark.parametrize("plan", [(0, 0), (0, 1)], ids=["alone", "with a grammar"])
def test_the_scorer_beats_its_noisy_teacher(trees, examples, noisy, plan):
    scorer = SelfTraining(examples, noisy, ENCODER).run(plan, seed=0)
    assert recall(trees, probabilities(scorer, examples)) > recall(trees, noisy) + 0.1


def test_a_start_is_adapted_in_a_copy(examples, noisy):
    start = SelfTraining(examples[:20], noisy[:20], ENCODER).run((0,), seed=0)
    before = start.arrays["edges.weight"].copy()
    adapted = SelfTraining(
        examples=examples[:20], cued=noisy[:20], encoder=ENCODER, start=start
    ).run((0,), seed=0)
    assert (start.arrays["edges.weight"] == before).all()
    assert 0 < abs(adapted.arrays["edges.weight"] - before).max() < 0.02


def test_the_grammar_beats_its_focus_and_gives_distributions_over_trees(trees, examples, noisy):
    charts = GrammarTeacher(layer=1, seed=0).span_probabilities(examples, noisy)
    assert recall(trees, charts) > recall(trees, noisy) + 0.1
    assert [chart.sum() for chart in charts] == pytest.approx([len(t) - 1 for t in trees], abs=1e-3)


def test_the_grammar_abstains_where_it_has_nothing_to_train_on():
    short, long = features(["T-0"] * 2), features(["T-1"] * 70)
    charts = GrammarTeacher(1, 0).span_probabilities(
        [short, long], [np.ones((3, 3)), np.ones((71, 71))]
    )
    assert [(chart.shape[0], chart.any()) for chart in charts] == [(3, False), (71, False)]
