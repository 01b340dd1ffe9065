"""Scores from raw text. The figures are worked out by the CoNLL 2018 task's definitions."""

import pytest

from spacy_headsup import HeadsupError
from spacy_headsup.evaluation.aligned import aligned_scores, written_text
from spacy_headsup.trees import GoldTree
from tests.relation_support import COSTS, DENIED, related


def tree(words, arcs):
    leaves = (f"({tag} {word})" for word, tag in (pair.split("/") for pair in words.split()))
    return related(f"(S {' '.join(leaves)})", arcs)


FRENCH = GoldTree(
    tree=tree(
        "Parlez/VERB de/ADP le/DET pain/NOUN !/PUNCT", "0:root 4:case 4:det 1:obl:arg 1:punct"
    ),
    spaces=(True, True, True, False, False),
    is_scored=(True, True, True, True, False),
    contractions=((1, 3, "du"),),
)


def test_the_gold_trees_score_100():
    assert set(aligned_scores([DENIED, COSTS], [DENIED, COSTS])) == {100}
    assert set(aligned_scores([FRENCH], [FRENCH])) == {100}


def test_a_contraction_that_is_left_whole_is_a_token_and_no_word():
    assert written_text(FRENCH) == "Parlez du pain!"
    ours = tree("Parlez/VERB du/ADP pain/ADJ !/PUNCT", "0:root 3:case 1:obl 3:punct")
    assert aligned_scores([ours], [FRENCH]) == pytest.approx(
        (100, 100, 600 / 9, 400 / 9, 400 / 9, 400 / 9)
    )


def test_words_within_a_contraction_are_matched_by_their_forms():
    words = tree("I/PRON do/AUX n't/PART", "2:nsubj 0:root 2:advmod")
    gold = GoldTree(words, (True, False, False), (True,) * 3, contractions=((1, 3, "don't"),))
    ours = tree("I/PRP do/VBP n't/RB", "2:obj 0:root 2:advmod")
    assert aligned_scores([ours], [gold]) == pytest.approx((100, 40, 100, 200 / 3, 100, 200 / 3))


def test_a_head_counts_only_if_it_is_the_same_word():
    gold = [tree("Go/VERB home/ADV now/ADV", "0:root 1:advmod 1:advmod")]
    ours = [tree("Go/VERB home/ADV", "0:root 1:advmod"), tree("now/ADV", "0:root")]
    assert aligned_scores(ours, gold) == pytest.approx((0, 100, 100, 100, 200 / 3, 200 / 3))
    cut = [tree("G/VERB o/VERB home/ADV now/ADV", "0:root 1:dep 1:advmod 0:root")]
    assert aligned_scores(cut, gold) == pytest.approx((100, 400 / 7, 400 / 7, 400 / 7, 0, 0))


def test_other_text_is_refused():
    with pytest.raises(HeadsupError, match=r"other text.*onMonday.Ann"):
        aligned_scores([DENIED], [DENIED, COSTS])
