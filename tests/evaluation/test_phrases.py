"""Scoring against a dependency treebank."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.formats.conllu import gold_of_arcs, read_gold
from spacy_headsup.trees import Arcs, Sentence
from tests.support import headsup

# The phrases are "the old cat" and "on the mat". "A hearing ... on it" has a gap.
CAT = "The/DET/3 old/ADJ/3 cat/NOUN/4 sat/VERB/0 ,/PUNCT/7 on/ADP/8 the/DET/8 mat/NOUN/4 ./PUNCT/4"
HEARING = "A/DET/2 hearing/NOUN/3 is/VERB/0 on/ADP/5 it/PRON/2"
PREDICTED = """
(X (X (T The) (X (T old) (T cat))) (X (X (T sat) (T ,) (T on)) (X (T the) (T mat))) (T .))
(X (X (T A) (T hearing)) (X (T is) (X (T on) (T it))))
"""


def conllu(*sentences):
    def block(sentence):
        rows = enumerate((word.split("/") for word in sentence.split()), 1)
        return "".join(
            f"{n}\t{w}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t_\n" for n, (w, tag, head) in rows
        )

    return "\n".join(map(block, sentences))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.conllu").write_text(conllu(CAT, HEARING))
    (tmp_path / "trees.mrg").write_text(PREDICTED)


def report(gold, *options):
    return json.loads(headsup("evaluate", gold, "--json", *options).out)


def test_a_worked_example():
    found = report("gold.conllu", "--predicted", "trees.mrg")
    assert (found["sentences"], found["phrases"]) == (2, 3)
    assert found["phrase_recall"] == pytest.approx(100 * 2 / 3)
    assert found["crossing_share"] == pytest.approx(100 * 1 / 8)  # "sat on"
    assert found["recall_by_head"] == {"NOUN": 50, "PRON": 100}
    baselines = {name: figures["phrase_recall"] for name, figures in found["baselines"].items()}
    assert (baselines["left_branching"], baselines["right_branching"]) == pytest.approx(
        (100 / 3, 200 / 3)
    )
    assert "sentence_f1" not in found


def test_the_parsers_own_trees_score_the_same_from_a_file(tiny_pipeline):
    parsed = report("gold.conllu", "--pipeline", tiny_pipeline, "--control", "--output", "ours.mrg")
    assert "no_attention_control" in parsed["baselines"]
    saved = report("gold.conllu", "--predicted", "ours.mrg", "--compare", "trees.mrg")
    assert saved["phrase_recall"] == parsed["phrase_recall"]
    assert saved["compared"]["difference"] == pytest.approx(saved["phrase_recall"] - 200 / 3)
    printed = headsup(
        "evaluate", "gold.conllu", "--predicted", "ours.mrg", "--compare", "trees.mrg"
    )
    assert "Phrase recall" in printed.out and "other system's 66.7" in printed.out


@given(st.data(), st.integers(2, 9))
def test_phrases_equal_their_plain_definition(data, size):
    order, heads = data.draw(st.permutations(range(size))), [None] * size
    for place, token in enumerate(order[1:], 1):
        heads[token] = data.draw(st.sampled_from(order[:place]))
    tags = data.draw(st.tuples(*[st.sampled_from(["X", "X", "PUNCT"])] * size))
    words = [at for at in range(size) if tags[at] != "PUNCT"]

    def is_under(token, head):
        return token is not None and (token == head or is_under(heads[token], head))

    subtrees = [[n for n, at in enumerate(words) if is_under(at, head)] for head in range(size)]
    wanted = {
        (subtree[0], subtree[-1] + 1)
        for subtree in subtrees
        if 1 < len(subtree) < len(words) and subtree[-1] - subtree[0] + 1 == len(subtree)
    }
    gold = gold_of_arcs(Sentence.from_tokens(["w"] * size), tags, Arcs(tuple(heads), tags))
    assert gold.scored.inner_spans() == wanted


@pytest.mark.parametrize(
    ("name", "language"), [("tr_boun-ud-dev.conllu", "tr"), ("my.conllu", ""), ("my.txt", "")]
)
def test_the_language_is_in_uds_file_names(tmp_path, name, language):
    (tmp_path / name).write_text(conllu(CAT).replace("\n", "\r\n"), "utf-16")
    treebank = read_gold(name)
    assert (treebank.dialect.language, len(treebank.trees)) == (language, 1)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("a/X/2 b/X/_", "line 2: the HEAD column has '_'"),
        ("a/X/3 b/X/0", "line 1: the HEAD column has '3'"),
        ("a/X/2 b/X/1 c/X/0", "cycle"),
        ("a/X/2 b/X/0", "no sentence has a phrase"),
    ],
)
def test_a_file_without_usable_trees_is_an_error(tmp_path, written, message):
    (tmp_path / "gold.conllu").write_text(conllu(written))
    result = headsup("evaluate", "gold.conllu")
    assert result.status == 1 and message in result.err
