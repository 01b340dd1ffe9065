import pytest

from spacy_headsup.errors import HeadsupError
from spacy_headsup.evaluation.many_to_one import binary_rules, score_symbols
from spacy_headsup.trees import GoldTree, read_brackets


def tree(text):
    return next(read_brackets([text]))[1]


def gold(text):
    read = tree(text)
    return GoldTree(read, (True,) * len(read), tuple(tag != "." for tag in read.tags))


GOLD = gold("(S (NP (D a) (J b) (N c)) (VP (V d) (NP (N e))) (. .))")


def test_rules_are_binarised_as_in_the_papers_footnote():
    assert binary_rules(tree("(TOP (A (X (B b)) (C c) (D d)))")) == {
        (0, 1, 3): ("A", "B", "A"),
        (1, 2, 3): ("A", "C", "D"),
    }


def test_any_renaming_of_the_binarised_gold_tree_scores_100():
    guess = tree("(n0 (n1 (t0 a) (n2 (t1 b) (t2 c))) (n3 (t3 d) (t4 e)) (t0 .))")
    scores = score_symbols([guess], [GOLD])
    assert scores.preterminal_accuracy == scores.rule_accuracy == 100
    assert scores.mapping["n2"] == "NP"
    assert (scores.nonterminals.precision("n1"), scores.nonterminals.precision("n2")) == (100, 0)


def test_accuracies_by_hand():
    guess = tree("(n0 (n1 (n1 (t0 a) (t1 b)) (t1 c)) (n3 (t3 d) (t1 e)) (XX .))")
    scores = score_symbols([guess], [GOLD])
    assert scores.preterminal_accuracy == 80  # t1 maps to N, and so b is wrong
    assert scores.rule_accuracy == 50  # S -> NP VP and VP -> V N
    assert scores.nonterminals.precision("n1") == 50


def test_a_rule_in_another_place_counts_only_as_unanchored():
    truth = gold("(A (T a) (A (T b) (T c)))")
    scores = score_symbols([tree("(n (n (t a) (t b)) (t c))")], [truth])
    assert (scores.rule_accuracy, scores.unanchored_rule_accuracy) == (0, 50)


def test_a_word_without_a_symbol_is_wrong():
    scores = score_symbols([tree("(n (XX a) (t b))")], [gold("(A (S a) (T b))")])
    assert scores.preterminal_accuracy == 50


def test_other_tokens_and_nothing_to_score_are_errors():
    with pytest.raises(HeadsupError, match="other tokens"):
        score_symbols([tree("(n (t a) (t b))")], [GOLD])
    with pytest.raises(HeadsupError, match="no sentence"):
        score_symbols([], [])
