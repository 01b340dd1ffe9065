"""Heads and roles, from the shipped small model and from a user's trees."""

import csv
import json
from collections import Counter

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_headsup import NotParsedError
from spacy_headsup.models.networks import SmallModel
from tests.support import ROOT, SAMPLE_TEXT, headsup

NAME, TEXT = "headsup_parser", "The old ferry has left the harbour before dawn."
SMALL = "--method", "small"
WANTED = [
    ("The old ferry", "SBJ", "ferry"),
    ("the harbour", "OBJ", "harbour"),
    ("before dawn", "TMP", "dawn"),
]


def small(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME, config={"method": "small", "labels": True, **config})
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return small()


def roles(doc):
    spans = (span for sentence in doc.sents for span in sentence._.constituents)
    return [(span.text, role, span._.head_word.text) for span in spans for role in span._.functions]


def through_docbin(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab()))


def test_heads_and_roles_survive_docbin_json_and_joining(nlp):
    doc = nlp(TEXT)
    assert roles(doc) == roles(through_docbin(doc)) == WANTED
    assert roles(Doc(nlp.vocab).from_json(doc.to_json())) == WANTED
    assert roles(Doc.from_docs([doc, doc])) == 2 * WANTED
    assert [doc[:]._.head_word, doc[3:9]._.head_word, doc[1:2]._.head_word] == [
        doc[4],
        doc[4],
        doc[1],
    ]
    assert doc[3:9]._.functions == doc[1]._.functions == ()


def test_spans_have_their_labels(nlp):
    sentence = nlp(TEXT)[:]
    subject, verb, _ = children = list(sentence._.children)
    assert [child.label_ for child in children] == ["NP", "VP", "."]
    assert (subject._.parent.label_, verb[0]._.parent) == ("S", verb)
    assert {sentence: 1}[subject._.parent] and sentence == subject._.parent != verb
    assert [child.label_ for child in subject._.constituents] == ["NP", "DT", "JJ", "NN"]


def test_equal_spans_have_equal_hashes(nlp):
    doc = nlp(TEXT)
    nodes, found = list(doc[:]._.constituents), list(doc._.search("__"))
    plain = [doc[node.start : node.end] for node in nodes]
    every = [*nodes, *found, *plain, *doc.spans["constituents"]]
    assert all(hash(one) == hash(other) for one in every for other in every if one == other)
    assert all(
        (one == other) == (other == one) != (one != other) for one in every for other in every
    )
    assert nodes == plain and set(doc._.search("NP")) < set(nodes)


def test_only_printed_trees_show_roles_and_only_on_request(nlp):
    parser = (shown := small(function_tags=True)).get_pipe(NAME)
    doc = through_docbin(shown(TEXT))
    assert "-SBJ" not in nlp(TEXT)[:]._.parse_string + str(nlp(TEXT)[:]._.tree)
    assert doc[:3]._.parse_string == "(NP-SBJ (DT The) (JJ old) (NN ferry))"
    assert doc[:]._.tree[0].label() == "NP-SBJ" and "NP-SBJ" in doc[:]._.tree.to_svg()
    assert all("NP-SBJ" in str(tree) for tree, _ in parser.best_trees(TEXT, 2))
    assert doc[:3]._.labels == ("NP",) and roles(doc) == WANTED
    for parsed in (doc, nlp(TEXT)):
        assert [(s.text, s.label_) for s in parsed._.search("NP-OBJ")] == [("the harbour", "NP")]
        assert not list(parsed._.search("/SBJ/ < IN")) and not list(
            parsed._.search("/^..-?.?BJ$/ < IN")
        )
        assert [match["did"].text for match in parsed._.matches("S <<# /^VB/=did")] == ["left"]


@pytest.mark.parametrize("suffix", ["jsonl", "spacy"])
@pytest.mark.parametrize("option", ["--labels", "--function-tags"])
def test_saved_output_is_searched_by_role_and_head(tmp_path, suffix, option):
    saved = tmp_path / f"parsed.{suffix}"
    assert headsup("parse", "-", *SMALL, option, "-o", saved, stdin=TEXT.encode()).status == 0
    assert headsup("search", "NP-SBJ|NP-OBJ", saved).out == "The old ferry\nthe harbour\n"
    assert headsup("search", "PP", saved, "--count-by", "head").out.split()[1].startswith("dawn,")
    [row] = csv.DictReader(headsup("measure", saved).out.splitlines())
    assert row["clauses"] == "1"
    if suffix == "jsonl":
        [sentence] = json.loads(saved.read_text())["headsup"]["sentences"]
        subject = sentence["constituents"][1]
        assert (subject["label"], subject["functions"]) == ("NP", ["SBJ"])
        assert subject["head"] == {"start": 8, "end": 13}
        assert ("NP-SBJ" in sentence["tree"]) == (option == "--function-tags")


@pytest.mark.parametrize("command", [["parse"], ["view"], ["search", "S", "--format", "brackets"]])
def test_each_command_prints_function_tags_on_request(command):
    plain, shown = (
        headsup(*command, "-", *SMALL, option, stdin=TEXT.encode()).out
        for option in ("--labels", "--function-tags")
    )
    assert "NP-OBJ" in shown and "NP" in plain and "OBJ" not in plain


def test_english_tokens_have_the_heads_that_lead_to_the_head_words(nlp):
    doc = through_docbin(nlp(f"{TEXT}\n\n?!"))
    wanted = "ferry ferry left left left harbour left dawn left left"
    assert [token._.grammar_head.text for token in doc[:10]] == wanted.split()
    assert doc[10]._.grammar_head == doc[10] and "constituents_heads" not in doc.spans
    marks = nlp("!?")
    assert {token._.grammar_head for token in marks} == {marks[0]}


@pytest.mark.parametrize(
    ("language", "text", "forms"),
    [
        ("en", f"{TEXT} The sea was calm, and Jo is on the pier.", ["jsonl", "spacy", "mrg"]),
        ("de", "Die alte Fähre hat den Hafen[1] im Nebel verlassen.", ["jsonl", "spacy"]),
    ],
)
def test_saved_output_counts_the_head_words_that_its_text_does(tmp_path, language, text, forms):
    (source := tmp_path / "text.txt").write_text(text, "utf-8")
    options, counting = (*SMALL, "--lang", language), ("S|NP|VP|PP", "--count-by", "head")
    table = headsup("search", counting[0], source, *counting[1:], *options).out
    counted = {row["head"]: int(row["matches"]) for row in csv.DictReader(table.splitlines())}
    (parsing := spacy.blank(language)).add_pipe(NAME, config={"method": "small", "labels": True})
    assert counted == Counter(span._.head_word.text for span in parsing(text)._.search(counting[0]))
    for form in forms:
        headsup("parse", source, *options, "--function-tags", "-o", saved := tmp_path / f"a.{form}")
        assert headsup("search", counting[0], saved, *counting[1:]).out == table, form


def test_unlabelled_trees_say_why_they_have_no_heads():
    doc = small(labels=False)(TEXT)
    assert doc[2:3]._.head_word == doc[2]
    with pytest.raises(NotParsedError, match='"labels": True'):
        _ = doc[:]._.head_word
    with pytest.raises(NotParsedError, match='"labels": True'):
        _ = doc[0]._.grammar_head


def test_a_model_of_an_earlier_release_has_heads_by_rule_and_no_roles():
    nlp = spacy.load(ROOT / "tests/releases/v2/small")
    doc = nlp("The old ferry left the harbour.")
    assert roles(doc) == [] and doc[4:6]._.head_word.text == "harbour"


# The articles and the preposition are heads here, which no rule of ours would say.
TAUGHT = """(SATZ-HAUPT (NG-WER (ART-HD The) (N ferry)) (VG-HD (V-HD left)
    (NG-WEN (ART-HD the) (N pier)) (PG (P-HD at) (N dawn))))"""
TAUGHT_TEXT = "The ferry left the pier at dawn"
TAUGHT_ROLES = [
    (TAUGHT_TEXT, "HAUPT", "left"),
    ("The ferry", "WER", "The"),
    ("the pier", "WEN", "the"),
]


def test_learn_takes_roles_and_heads_from_trees_and_distil_keeps_them(load_tiny, tmp_path):
    nlp = load_tiny(method="refined")
    nlp.get_pipe(NAME).learn([TAUGHT] * 10, progress=False)
    nlp.to_disk(tmp_path / "saved")
    doc = through_docbin((nlp := spacy.load(tmp_path / "saved"))(TAUGHT_TEXT))
    assert roles(doc) == TAUGHT_ROLES and doc[5:]._.head_word.text == "at"
    assert [span.text for span in doc._.search("NG-WEN <<# the")] == ["the pier"]
    saved, options = tmp_path / "parsed.jsonl", ("--pipeline", tmp_path / "saved")
    headsup("parse", "-", *options, "-o", saved, stdin=TAUGHT_TEXT.encode())
    assert headsup("search", "NG-WEN <<# the", saved).out == "the pier\n"
    long = nlp("The fer\xadry left \u200b, " * 40)[:]
    assert all(span._.head_word in span for span in long._.constituents)

    with pytest.warns(UserWarning, match="will be poor"):
        nlp.get_pipe(NAME).distil([SAMPLE_TEXT, *[TAUGHT_TEXT] * 150], epochs=4, progress=False)
    assert nlp.get_pipe(NAME).learned.get(SmallModel).design.has_heads
    assert roles(nlp(TAUGHT_TEXT)) == TAUGHT_ROLES
    assert small()(nlp(TAUGHT_TEXT))[5:]._.head_word.text == "dawn"
