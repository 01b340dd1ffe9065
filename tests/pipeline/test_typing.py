"""Hasty typing and invisible characters change no tree, and the user keeps their text."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from tests.support import assert_whole_trees, headsup, parse_strings


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    return nlp


def shapes(nlp, doc):
    trees = nlp.get_pipe("headsup_parser").trees(doc)
    read = (tree.select([tag != "XX" for tag in tree.tags]) for tree in trees)
    return [(tree.nodes, tree.tags) for tree in read]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        *(
            (f"I can{mark}t swim. It{mark}s a pity.", "I can't swim. It's a pity.")
            for mark in "´`’ʼ＇"
        ),
        ("He wait\xaded be\xadside it.\u200b We left.", "He waited beside it. We left."),
        ("We \u200b met\u2060 at noon.", "We met at noon."),
        ("After dinner，we played，and won.", "After dinner, we played, and won."),
        ("We met Rene\u0301-Le\u0301vesque at the gate.", "We met René-Lévesque at the gate."),
        (
            "It opened in spring.[citation needed] Its wheel[when?] turned.[a][note 1] We left.",
            "It opened in spring. Its wheel turned. We left.",
        ),
        ("We like cafe\u0301s.", "We like cafés."),
        (
            "I came in 2019.My school is big.I like it.",
            "I came in 2019. My school is big. I like it.",
        ),
        ("It is big .They are kind.", "It is big . They are kind."),
        (
            "It opened.[2] Boats came.[3][4] The war² ended.",
            "It opened. Boats came. The war ended.",
        ),
    ],
)
def test_the_tree_is_that_of_the_clean_text(nlp, typed, clean):
    doc = nlp(typed)
    assert doc.text == typed and shapes(nlp, doc) == shapes(nlp, nlp(clean))
    assert [token.dep_ for token in doc].count("ROOT") == len(list(doc.sents))
    printed = headsup("parse", "-", "--method", "small", "--labels", stdin=typed.encode())
    assert printed.out.splitlines() == parse_strings(doc)


@pytest.mark.parametrize(
    "text",
    [
        "See www.Example.org/a[1] now.",
        "It is 5 m² of U.S.Army .NET",
        "We counted 10⁶ cells in 10⁻³ litres.",
        'He said [to his wife] that "[the firm] set x[i]" too.',
    ],
)
def test_what_only_looks_hasty_keeps_its_tokens(nlp, text):
    assert [token.text for token in nlp(text)] == [token.text for token in nlp.make_doc(text)]


def test_a_mended_doc_keeps_its_context_and_its_other_tokens(nlp):
    [(doc, context)] = nlp.pipe([("We can't.  It´s late. ", 7)], as_tuples=True)
    assert context == 7 and [token.text for token in doc][3:7] == [".", " ", "It", "´s"]
    assert doc[1].norm_ == "can"


def test_the_users_own_tokens_and_annotated_ones_stay(nlp):
    annotated = nlp.make_doc("It´s late")
    annotated.spans["mine"] = [annotated[:1]]
    users = Doc(nlp.vocab, ["It´s", "late"], sent_starts=[True, False])
    assert len(nlp(users)) == len(nlp(annotated)) == 2


@given(
    st.lists(
        st.sampled_from(
            [*"\xad\u200b´，.²  \n", "[1]", "[a b]", "\u0301", "։", "հա", "It", "s", "Go", "("]
        ),
        max_size=14,
    )
)
def test_any_typing_keeps_its_text_and_has_whole_trees(nlp, parts):
    doc = nlp(text := "".join(parts))
    assert doc.text == text
    assert_whole_trees(doc)
