"""The parser's tags beside a trained pipeline's."""

import csv

import pytest
import spacy

from tests.support import headsup

LABELLED = {"method": "small", "labels": True}
# The trained tagger takes this verb for a noun.
ORDER = "Book the flight."


@pytest.fixture
def trained():
    return pytest.importorskip("en_core_web_sm", reason="en_core_web_sm is not installed").load()


def tags(doc):
    return [(token.tag_, token.pos_) for token in doc]


@pytest.mark.parametrize("is_first", [False, True])
def test_the_tree_has_our_tags_and_the_tokens_have_the_taggers(trained, is_first):
    theirs = tags(trained(ORDER))
    trained.add_pipe("headsup_parser", config=LABELLED, first=is_first or None)
    doc = trained(ORDER)
    assert tags(doc) == theirs and theirs[0][0] != "VB"
    assert doc[:]._.parse_string == "(S (VP (VB Book) (NP (DT the) (NN flight))) (. .))"
    assert [span.text for span in doc._.search("VB")] == ["Book"]
    assert doc._.complexity["clauses"] == 1


def test_the_commands_use_our_tags_unless_asked(trained):
    options = "--pipeline", "en_core_web_sm", "--method", "small", "--labels"
    table = headsup("measure", "-", *options, stdin=ORDER.encode()).out
    assert [row["clauses"] for row in csv.DictReader(table.splitlines())] == ["1"]
    kept = headsup("parse", "-", *options, "--keep-tags", stdin=ORDER.encode()).out
    assert f"({trained(ORDER)[0].tag_} Book)" in kept


def test_empty_parts_of_speech_are_filled():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config=LABELLED)
    doc = nlp("She has not gone to Rome because she has two cats to feed.")
    wanted = "PRON AUX PART VERB ADP PROPN SCONJ PRON VERB NUM NOUN PART VERB PUNCT"
    assert [token.pos_ for token in doc] == wanted.split()
