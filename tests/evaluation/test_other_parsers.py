"""Another parser's file gets EVALB's figure."""

import json

import pytest

from spacy_headsup.formats.conllu import read_gold
from tests.support import headsup

TREE = "(TOP (S (NP (NNS Dogs)) (VP (VBP chase) (NP (NNS cats))) (. .)))"


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(gold, predicted):
        for name, trees in (("gold.mrg", gold), ("guess.mrg", predicted)):
            (tmp_path / name).write_text("\n".join(trees))
        files = tmp_path / "gold.mrg", "--predicted", tmp_path / "guess.mrg"
        result = headsup("evaluate", *files, "--json", "--dialect", "penn")
        return json.loads(result.out) if result.status == 0 else result.err

    return evaluate


# What EVALB prints with COLLINS.prm.
@pytest.mark.parametrize(
    ("name", "f1"),
    [
        ("dialogue", 85.16),
        ("forum", 86.44),
        ("law", 90.71),
        ("literature", 84.81),
        ("review", 84.34),
    ],
)
def test_the_peers_labelled_f1_is_evalbs(shared_data, name, f1):
    gold, peer = (
        shared_data / folder / f"{name}.test.mrg" for folder in ("en_mctb", "en_mctb/peer")
    )
    report = json.loads(headsup("evaluate", gold, "--predicted", peer, "--json").out)
    assert round(report["labelled_f1"], 2) == f1
    assert report["differing_sentences"] == (name == "review")


def test_brackets_and_dollar_signs_count_and_so_does_a_sentence_of_one_word(evaluate):
    gold = ["(S (NP ($ $) (CD 5)) (VP (VBZ helps)) (. .))", "(INTJ (UH Oh) (. !))"]
    guess = ["(S ($ $) (NP (CD 5)) (VP (VBZ helps) (. .)))", "(NP (UH Oh) (. !))"]
    assert evaluate(gold, guess)["labelled_f1"] == 50


@pytest.mark.parametrize(
    "line",
    [
        "SENTENCE_SKIPPED_OR_UNPARSABLE",
        "Sentence skipped: no PCFG fallback.\nSENTENCE_SKIPPED",
        "None",
    ],
)
@pytest.mark.parametrize("at", [0, 1])
def test_a_placeholder_scores_nothing_and_is_counted(evaluate, line, at):
    report = evaluate([TREE] * 2, [line, TREE] if at == 0 else [TREE, line])
    assert (report["failed_sentences"], report["labelled_recall"]) == (1, 50)


def test_a_few_sentences_that_differ_are_left_out_and_many_are_an_error(evaluate):
    other = TREE.replace("cats", "rats")
    report = evaluate([TREE] * 40, [other, *[TREE] * 39])
    assert (report["sentences"], report["differing_sentences"], report["labelled_f1"]) == (
        39,
        1,
        100,
    )
    assert "Sentence 1 differs" in evaluate([TREE] * 40, [other] * 3 + [TREE] * 37)


def test_a_mark_with_the_relation_punct_is_no_word(tmp_path):
    rows = [
        ("The", "DT", 2, "det"),
        ("cat", "NN", 3, "nsubj"),
        ("sat", "VB", 0, "root"),
        (".", ".", 3, "punct"),
    ]
    (file := tmp_path / "a.conllu").write_text(
        "".join(
            f"{n}\t{w}\t_\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, t, h, r) in enumerate(rows, 1)
        )
    )
    assert read_gold(file).trees[0].scored.tokens == ("The", "cat", "sat")
