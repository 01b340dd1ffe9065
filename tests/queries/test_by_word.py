import csv
from itertools import groupby, takewhile

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.queries.by_word import Measured, word_rows
from spacy_headsup.queries.word_counts import word_counts
from spacy_headsup.runs import ParserOptions, measure_corpus
from spacy_headsup.trees import read_brackets, to_nltk
from tests.language_models.support import untrained
from tests.relation_support import related
from tests.support import headsup


def tree_of(brackets):
    [(_, tree)] = read_brackets([brackets])
    return tree


def columns(text, *trees):
    sentences, end = [], 0
    for tree in trees:
        offsets = [(start := text.index(t, end), end := start + len(t)) for t in tree.tokens]
        sentences.append(Measured(tree, offsets, {}))
    rows = list(word_rows(text, sentences))
    return {name: [row[name] for row in rows] for name in rows[0]}


STUDENTS = related(
    "(S (NP (NP (CD Ten) (JJ sad) (NNS students)) (PP (IN of) (NP (NNP Bill)))) "
    "(VP (MD should) (VP (VB sleep))) (. .))",
    "3:nummod 3:amod 7:nsubj 5:case 3:nmod 7:aux 0:root 7:punct",
)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        # S and two NPs begin with "Ten".
        ("top_down", [3, 0, 0, 1, 1, 1, 1]),
        # "Bill" ends its NP, the PP and the subject.
        ("bottom_up", [0, 0, 1, 0, 3, 0, 3]),
        # "Bill" is the first child of its NP, and ends the first child of S.
        ("left_corner", [1, 0, 1, 1, 2, 1, 1]),
        # At "Bill" they are [Ten sad students], "of" and "Bill".
        ("open_nodes", [1, 2, 3, 2, 3, 2, 3]),
        ("depth", [3, 3, 3, 3, 4, 2, 3]),
        # "Ten" waits for "sad", "students", the PP and the VP.
        ("yngve", [4, 3, 2, 2, 1, 1, 0]),
        ("frazier", [1.5 + 1 + 1, 0, 0, 1, 1, 1, 1]),
        ("arc_length", [2, 1, 4, 1, 2, 1, None]),
    ],
)
def test_each_count_from_its_definition(name, wanted):
    assert columns("Ten sad students of Bill should sleep.", STUDENTS)[name] == wanted


def test_a_row_is_a_word_as_it_was_typed():
    tree = related(
        "(S (`` “) (NP (PRP We)) (: —) (VP (VBD did) (RB n't) (VP (VB go))) (. .))",
        "6:punct 6:nsubj 6:punct 6:aux 6:advmod 0:root 6:punct",
    )
    found = columns("“We — didn't\ngo.So\xa0what", tree, tree_of("(X (XX So) (XX what))"))
    assert found["word"] == ["“We", "—", "didn't", "go.So", "what"]
    assert (found["sentence"], found["position"]) == ([1, 1, 1, 1, 2], [1, 2, 3, 4, 1])
    assert (found["top_down"], found["bottom_up"]) == ([2, 0, 1, 2, 0], [1, 0, 0, 3, 1])
    assert (found["open_nodes"], found["yngve"]) == ([1, None, 3, 4, 2], [1, None, 2, 1, 0])
    assert found["arc_length"] == [2, None, 1, None, None]
    assert found["frazier"] == [2.5, None, 1, None, None]


def test_text_without_spaces_has_a_row_for_each_token_unless_the_user_spaced_it():
    tree = tree_of("(X (XX 「) (XX 船) (XX が) (XX 」) (XX 出た) (XX 。))")
    assert columns("「船が」出た。", tree)["word"] == ["「船", "が」", "出た。"]
    assert columns("「船が」 出た。", tree)["word"] == ["「船が」", "出た。"]


def phrases(children):
    parts = st.tuples(
        st.sampled_from(["S", "SBAR", "NP"]), st.lists(children, min_size=1, max_size=4)
    )
    return parts.map(lambda part: f"({part[0]} {' '.join(part[1])})")


TREES = phrases(st.recursive(st.sampled_from(["(NN a)", "(NN b)", "(, ,)"]), phrases)).map(tree_of)


@given(TREES, st.data())
def test_the_three_parsers_build_the_same_nodes(tree, data):
    text = "".join(token + data.draw(st.sampled_from(["", " "])) for token in tree.tokens)
    found = columns(text, tree)
    nodes = len(tree.select([token != "," for token in tree.tokens]).nodes)
    assert {sum(found[name]) for name in ("top_down", "bottom_up", "left_corner")} == {nodes}
    assert found["word"] == text.split()


@given(TREES)
def test_the_counts_equal_a_climb_from_each_word(tree):
    root = to_nltk(tree)
    for leaf, found in zip(root.treepositions("leaves"), word_counts(tree), strict=True):
        path = [(root[leaf[:at]], leaf[at]) for at in reversed(range(len(leaf) - 1))]
        begun = [parent.label() for parent, _ in takewhile(lambda step: not step[1], path)]
        ended = len(list(takewhile(lambda step: step[1] == len(step[0]) - 1, path)))
        runs = groupby(begun, key=lambda label: label.startswith("S"))
        assert (found.top_down, found.bottom_up, found.depth) == (len(begun), ended, len(path))
        assert found.left_corner == sum(not child for _, child in path[: ended + 1])
        assert found.open_nodes == 1 + sum(child for _, child in path)
        assert found.yngve == sum(len(parent) - 1 - child for parent, child in path)
        assert found.frazier == sum(1.5 if is_clause else len(list(run)) for is_clause, run in runs)


def test_the_command_keeps_what_looks_like_a_heading_and_carries_the_condition(tmp_path):
    (source := tmp_path / "items.csv").write_text('condition,text\nshort,"Old Dogs\n\nThey =bark."')
    out = headsup("measure", source, "--by", "word", "--method", "small").out
    assert [(row["word"], row["condition"]) for row in csv.DictReader(out.splitlines())] == [
        (word, "short") for word in ("Old", "Dogs", "They", "'=bark.")
    ]
    assert "surprisal" not in out


def test_a_pipelines_language_model_adds_surprisal(tmp_path):
    untrained("lstm").save(tmp_path / "lm")
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_lm", config={"model": str(tmp_path / "lm")})
    nlp.to_disk(tmp_path / "nlp")
    options = ParserOptions(pipeline=tmp_path / "nlp", method="small")
    the, dog, _, did, negation, bark, _ = (t._.surprisal for t in nlp("The dog ; didn't bark."))
    rows = measure_corpus(["The dog ; didn't bark."], by="word", parser=options)
    wanted = [the, dog, None, did + negation, bark]
    assert [row["surprisal"] for row in rows] == pytest.approx(wanted, abs=2e-3)
    (tmp_path / "a.mrg").write_text("(NP (DT The) (NN dog))")
    rows = measure_corpus(tmp_path / "a.mrg", by="word", parser=options)
    assert [row["surprisal"] for row in rows] == pytest.approx([the, dog], abs=2e-3)
