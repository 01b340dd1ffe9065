from collections import defaultdict
from functools import cache

import nltk
import numpy as np
import pytest

from spacy_headsup.evaluation import baseline_scores, paired_test, score_trees
from spacy_headsup.trees import Tree, read_treebank
from spacy_headsup.trees.treebank import gold_from_nltk

GOLD = gold_from_nltk(
    [
        "(S (NP (DT the) (NN dog)) (, ,) (VP (VBD saw) (NP (DT a) (NN cat))) (. .))",
        "(S (NP (NNS dogs)) (VP (VBP bark)))",
        "(INTJ (UH oh) (. !))",
        "(NP (DT a) (JJ flat) (NN phrase))",
    ]
)
GUESSES = [
    Tree.from_spans(gold.tree.tokens, spans)
    for gold, spans in zip(GOLD, [[(0, 3), (0, 4), (4, 7)], [], [], [(1, 3)]], strict=True)
]

treebank = cache(read_treebank)


def test_a_worked_example():
    scores = score_trees(GUESSES, GOLD)
    assert scores.sentences == 3
    assert scores.sentence_f1 == pytest.approx((200 / 3 + 100 + 0) / 3)
    assert (scores.precision, scores.recall) == pytest.approx((50, 200 / 3))
    assert scores.corpus_f1 == pytest.approx(400 / 7)
    assert scores.label_recall() == {"NP": 100, "VP": 0}


def test_intervals_narrow_and_the_paired_test_tells_systems_apart():
    few, many = (score_trees(GUESSES * times, GOLD * times) for times in (3, 100))
    (low, high), (wide_low, wide_high) = (s.to_dict()["sentence_f1_interval"] for s in (many, few))
    assert wide_low < low < many.sentence_f1 < high < wide_high
    perfect = score_trees([gold.tree for gold in GOLD] * 100, GOLD * 100)
    assert paired_test(perfect, many)["p_value"] < 0.001
    assert paired_test(many, many) == {"difference": 0, "interval": [0, 0], "p_value": 1}


@pytest.mark.parametrize(
    ("name", "sentences", "expected"),
    [("en_masc/test.mrg", 3412, [8.0, 51.2, 83.3]), ("en_craft/dev.mrg", 2714, [12.7, 35.5, 84.4])],
)
def test_baselines_match_the_reference_figures(shared_data, name, sentences, expected):
    gold = treebank(shared_data / name).scorable(max_words=100)
    scores = baseline_scores(gold)
    found = [
        scores[key].sentence_f1 for key in ("left_branching", "right_branching", "best_binary")
    ]
    assert len(gold) == sentences
    assert found == pytest.approx(expected, abs=0.1)


def test_counts_agree_with_nltk(shared_data):
    path = shared_data / "en_craft" / "dev.mrg"
    dropped = {"-NONE-", ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "#", "$", "HYPH", "NFP"}
    rows = []
    for line in filter(str.strip, path.read_text("utf-8").split("\n")):
        tree = nltk.Tree.fromstring(line)
        words = [at for at in tree.treepositions("leaves") if tree[at[:-1]].label() not in dropped]
        yields = defaultdict(list)
        for index, word in enumerate(words):
            for depth in range(len(word)):
                yields[word[:depth]].append(index)
        gold = {tuple(span) for span in yields.values() if 1 < len(span) < len(words)}
        right = {tuple(range(start, len(words))) for start in range(1, len(words) - 1)}
        if len(words) > 1:
            rows.append((len(gold & right), len(right), len(gold)))
    f1 = []
    for matched, guessed, wanted in rows:
        precision, recall = (matched / total if total else 1 for total in (guessed, wanted))
        f1.append(2 * precision * recall / (precision + recall) if precision + recall else 0)
    scores = baseline_scores(treebank(path).scorable())["right_branching"]
    assert scores.counts.tolist() == [list(row) for row in rows]
    assert scores.sentence_f1 == pytest.approx(100 * np.mean(f1))
