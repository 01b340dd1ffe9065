import pytest

from projects.reports.clauses import (
    ANSWERS,
    as_fact,
    carb_scores,
    facts,
    judged,
    pair_scores,
    read_answers,
)
from tests.clause_support import passage

GOLD = as_fact("was born in", "Bo", "Rome", "in 1900")


@pytest.mark.parametrize(
    ("ours", "gold", "scores"),
    [
        (GOLD, GOLD, (1, 1)),
        (as_fact("was born", "Bo", "in Rome"), GOLD, (1, 5 / 7)),
        (as_fact("born", "young Bo", "Rome"), GOLD, (3 / 4, 3 / 7)),
        (as_fact("lived", "Bo", "Rome"), GOLD, (0, 0)),
        (as_fact("was born in", "Bo"), GOLD, (0, 0)),
        (as_fact("said", "it sank", "Bo"), as_fact("said", "Bo", "it sank"), (1, 1)),
        (as_fact("saw", "Al", "Bo"), as_fact("saw", "Bo", "Al"), (1 / 3, 1 / 3)),
    ],
)
def test_a_pair_of_tuples_is_scored_part_by_part(ours, gold, scores):
    assert pair_scores(ours, gold) == scores


def test_recall_may_use_a_tuple_twice_and_precision_may_not():
    assert carb_scores([([GOLD], [GOLD, GOLD])])["F1"] == 100
    scores = carb_scores([([GOLD, GOLD], [GOLD]), ([], [GOLD])])
    assert scores == {"Precision": 50, "Recall": 50, "F1": 50}


def test_a_clause_that_is_not_asserted_is_a_tuple_too():
    found = facts(passage("nsubj=Bo aux=may/MD advmod=n't sell/VB obj=it (obl case=in Rome)"))
    assert found == [as_fact("may n't sell", "Bo", "it in Rome")]


@pytest.mark.parametrize(
    ("answer", "false", "missed"),
    [("Bo > sold > it", 0, 0), ("-Bo > sold > it", 1, 1), ("?Al > sold > *", 1, 0)],
)
def test_an_asserted_clause_is_false_unless_an_answer_allows_it(tmp_path, answer, false, missed):
    (file := tmp_path / "answers.txt").write_text(f"# A kind\nBo sold it. | {answer}\n")
    found = judged([passage("nsubj=Bo sold/VBD obj=it .")], read_answers(file)["Bo sold it."])
    assert [*map(len, found)] == [false, missed]


def test_the_answers_are_made_of_their_sentences_words():
    assert len(read_answers(ANSWERS / "first.txt")) == 100
    for file in ANSWERS.glob("*.txt"):
        for sentence, answers in read_answers(file).items():
            words = {word for answer in answers for word in " ".join(answer[:3]).split()}
            assert all(word in sentence for word in words - {"=", "_", "*"}), sentence
