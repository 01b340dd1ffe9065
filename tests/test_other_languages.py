"""Kinds of sentence that the multilingual models once got wrong. No model has trained on these."""

from functools import cache

import pytest
import spacy
from spacy.tokens import Doc

pytestmark = pytest.mark.downloads
BOTH = pytest.mark.parametrize("method", ["refined", "small"])


@cache
def pipeline(method):
    nlp = spacy.blank("xx")
    nlp.add_pipe("headsup_parser", config={"method": method, "labels": True})
    return nlp


def found(doc, pattern):
    return [span.text for span in doc._.search(pattern)]


@BOTH
def test_no_japanese_noun_phrase_begins_with_a_particle(method):
    nlp, words = pipeline(method), ["雨", "が", "降っ", "て", "いる", "。"]
    assert found(nlp(Doc(nlp.vocab, words, [False] * 6)), "NP") == ["雨"]


@BOTH
@pytest.mark.parametrize("text", ["Sie singt und tanzt.", "Compró pan y bebió café."])
def test_joined_verbs_are_joined_verb_phrases(method, text):
    doc = pipeline(method)(text)
    assert doc[2].pos_ == "CCONJ" and doc[3].dep_ == "conj" and found(doc, "VP < CCONJ < VP")


@BOTH
@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("Das ist der Mann, der hier wohnt.", "REL"),
        ("Sie sagt, dass der Mann hier wohnt.", "CMP"),
        ("Wir bleiben, weil der Mann hier wohnt.", "ADV"),
    ],
)
def test_a_clause_has_its_role(method, text, role):
    assert found(pipeline(method)(text), f"S-{role}") == [text.partition(", ")[2][:-1]]


@BOTH
def test_a_german_reflexive_leaves_subject_and_object(method):
    doc = pipeline(method)("Er gönnte sich eine kurze Pause.")
    assert found(doc, "NP-SBJ") == ["Er"] and "eine kurze Pause" in found(doc, "NP-OBJ")


@BOTH
@pytest.mark.parametrize(
    "text",
    [
        "Ese libro lo leí el verano pasado.",
        "Las llaves las dejé en la mesa.",
        "El coche lo compramos en marzo.",
    ],
)
def test_a_fronted_spanish_object_is_no_subject(method, text):
    assert found(pipeline(method)(text), "NP-SBJ") == []
