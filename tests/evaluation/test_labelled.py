import json

import pytest

from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.trees import Tree
from spacy_headsup.trees.treebank import gold_from_nltk
from tests.support import DEMO_TREES, headsup

GOLD = """
(S (NP-SBJ (PRP We)) (VP (VBD gave) (PRT (RP up)) (NP (NP (NN hope)))) (. .))
(S (VP (VB Stop)) (. !))
"""
# The stop is inside the VP, an NP is there once for twice, one label is wrong, and two tags are.
GUESSED = """
(S (NP (PRP We)) (VP (VBD gave) (ADVP (RB up)) (NP (NN hope)) (, .)))
(S (NP (NN Stop)) (. !))
"""


def test_a_worked_example_of_evalbs_rules():
    trees = [guessed.tree for guessed in gold_from_nltk([GUESSED])]
    found = LabelledScores.of(trees, gold_from_nltk([GOLD])).to_dict()
    assert (found["labelled_precision"], found["labelled_recall"]) == (600 / 7, 600 / 8)
    assert (found["labelled_f1"], found["tag_accuracy"]) == (80, 60)
    assert found["by_label"]["ADVP"] == {"f1": 100, "precision": 100, "recall": 100, "gold": 1}
    assert found["by_label"]["VP"]["f1"] == pytest.approx(200 / 3)


def test_a_failed_sentence_misses_all_of_its_brackets_and_tags():
    gold = gold_from_nltk([GOLD])
    found = LabelledScores.of([gold[0].tree, Tree((), (), ())], gold).to_dict()
    assert (found["labelled_recall"], found["tag_accuracy"]) == (75, 80)


def test_the_report_has_labelled_figures_only_for_labelled_trees(tiny_pipeline):
    perfect = json.loads(headsup("evaluate", DEMO_TREES, "--predicted", DEMO_TREES, "--json").out)
    assert (perfect["labelled_f1"], perfect["tag_accuracy"], perfect["by_label"]["NP"]["f1"]) == (
        100,
        100,
        100,
    )
    assert "Labelled F1 100.0" in headsup("evaluate", DEMO_TREES, "--predicted", DEMO_TREES).out
    bare = json.loads(headsup("evaluate", DEMO_TREES, "--pipeline", tiny_pipeline, "--json").out)
    assert not {"labelled_f1", "tag_accuracy"} & set(bare)
