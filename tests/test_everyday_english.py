"""Kinds of sentence that the English models once got wrong. No model has trained on these."""

import pytest
import spacy

pytestmark = pytest.mark.downloads


@pytest.fixture(scope="module", params=["refined", "small"])
def nlp(request):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": request.param, "labels": True})
    return nlp


def found(doc, pattern):
    return [span.text for span in doc._.search(pattern)]


@pytest.mark.parametrize(
    ("text", "pattern", "wanted"),
    [
        ("The plumber who fixed our boiler has retired.", "WHNP-SBJ", ["who"]),
        ("She lent me a ladder, which turned out to be too short.", "WHNP-SBJ < WDT", ["which"]),
        ("We need a kettle that switches itself off.", "WHNP-SBJ", ["that"]),
        ("The cheese that you bought has gone mouldy.", "WHNP-OBJ", ["that"]),
        (
            "I cannot find my bicycle pump.",
            "VP < MD < RB < (VP < NP-OBJ)",
            ["cannot find my bicycle pump"],
        ),
        (
            "We're gonna paint the shed tomorrow.",
            "S < (VP < TO < VP) > VP",
            ["na paint the shed tomorrow"],
        ),
        (
            "Im waiting for the plumber.",
            "S < (NP-SBJ < PRP) < (VP < VBP < VP)",
            ["Im waiting for the plumber."],
        ),
        ("they dont sell stamps here", "VP < VBP < RB < (VP < NP-OBJ)", ["dont sell stamps here"]),
        (
            "Maria co-founded a bakery in Leeds.",
            "VP < NP-OBJ $ (NP-SBJ <: NNP)",
            ["co-founded a bakery in Leeds"],
        ),
        ("however, with so little money, is there a point in going?", "SQ < PP < VBZ", None),
        ("After all that rain, can we still use the pitch?", "SQ < PP < MD < NP-SBJ", None),
        ("If the shop is shut, where will you buy bread?", "SBARQ < SBAR < WHADVP < SQ", None),
    ],
)
def test_a_kind_of_sentence_has_its_tree(nlp, text, pattern, wanted):
    doc = nlp(text)
    assert found(doc, pattern) == (wanted or [text]), doc[:]._.parse_string


@pytest.mark.parametrize(
    "text", ["I love this blender {}", "The soup was cold {} but the bread was great."]
)
def test_an_emoji_leaves_the_phrases_around_it_alone(nlp, text):
    plain, bare, styled = (
        nlp(" ".join(text.format(emoji).split())) for emoji in ("", "❤", "❤\ufe0f")
    )
    assert styled[:]._.parse_string.replace("\ufe0f", "") == bare[:]._.parse_string
    assert found(styled, "NP|VP|ADJP") == found(plain, "NP|VP|ADJP")


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Did the cheque bounce?", "the cheque"),
        ("Does your dog bite?", "your dog"),
        ("Can this printer scan?", "this printer"),
    ],
)
def test_a_short_question_ends_in_its_verb(nlp, text, subject):
    doc = nlp(text)
    assert (found(doc, "NP-SBJ"), doc[-2].tag_) == ([subject], "VB")


@pytest.mark.parametrize(
    "text",
    [
        "Store batteries in a dry place.",
        "Ship orders within two days.",
        "Label boxes with a marker.",
    ],
)
def test_an_order_starts_with_its_verb(nlp, text):
    doc = nlp(text)
    assert (doc[0].tag_, found(doc, "NP-OBJ")) == ("VB", [doc[1].text])


@pytest.mark.parametrize(
    ("text", "word", "relation", "head"),
    [
        ("Did the cheque bounce?", "cheque", "nsubj", "bounce"),
        ("Does your dog bite?", "dog", "nsubj", "bite"),
        ("Can this printer scan?", "printer", "nsubj", "scan"),
        ("Store batteries in a dry place.", "batteries", "obj", "Store"),
        ("Ship orders within two days.", "orders", "obj", "Ship"),
        ("Label boxes with a marker.", "boxes", "obj", "Label"),
    ],
)
def test_the_arcs_of_a_question_or_an_order_agree_with_its_phrases(nlp, text, word, relation, head):
    [token] = (token for token in nlp(text) if token.text == word)
    assert (token.dep_, token.head.text) == (relation, head)


@pytest.mark.parametrize(("first", "second"), [("Neither", "nor"), ("Either", "or")])
def test_a_subject_may_be_joined_by_a_pair_of_words(nlp, first, second):
    subject = f"{first} the coach {second} the players"
    assert found(nlp(f"{subject} blamed the referee."), "NP-SBJ") == [subject]


def test_that_alone_is_a_pronoun(nlp):
    assert nlp("I like that.")[2].pos_ == "PRON"
