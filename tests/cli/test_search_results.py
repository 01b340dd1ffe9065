"""What a search gives: the same on every kind of input, and in tables and pictures."""

import csv
import io
import json
from pathlib import Path

import pytest
import spacy

from tests.support import DEMO_TREES, ROOT, headsup

SMALL = "--method", "small"
ESSAYS = (
    "id,level,label,text\n"
    "7,A1,=2+2,The dog chased a cat. The dog slept.\n"
    "8,B2,x,We saw the old dog at NASA.\n"
    "9,C1,y,Stop!\n"
)
WHO_DID = "NP=who $+ (VP <# __=did ?< NP=what)"


@pytest.fixture(autouse=True)
def essays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "essays.csv").write_text(ESSAYS)


def table(*arguments):
    result = headsup("search", *arguments, *SMALL)
    assert result.status == 0, result.err
    return list(csv.reader(io.StringIO(result.out)))


@pytest.mark.parametrize(
    ("name", "pattern", "wanted"),
    [
        ("word_relations", "that > IN", ["that"]),
        ("word_relations", "that !> IN", ["that"]),
        ("word_relations", "NP << (that . bridge)", ["that bridge"]),
        ("twin_nodes", "DT >>, S", ["the"]),
        ("twin_nodes", "NN >>' S", ["goose"]),
        ("root_node", "S > ROOT", ["I hope it thaws."]),
        ("root_node", "S !> ROOT", ["it thaws"]),
        ("bare_function_tag", "/SBJ/", ["The baker"]),
        ("tregex_relations", "NP $+ VP", ["The tide"]),
        ("tregex_relations", "NP <# NN", ["The tide", "the path"]),
    ],
)
def test_the_reported_searches(shared_data, name, pattern, wanted):
    result = headsup("search", pattern, shared_data.parent / f"inputs/reported_2/{name}.mrg")
    assert (result.out.splitlines(), result.err) == (wanted, "")


@pytest.mark.parametrize(
    "pattern", ["ROOT < S", "__ !> __", "dog , (The > DT)", WHO_DID, "S <<# saw"]
)
def test_a_pattern_means_the_same_in_text_saved_output_and_a_doc(pattern):
    wanted = headsup("search", pattern, "essays.csv", *SMALL).out.splitlines()
    for name in ("out.mrg", "out.jsonl", "out.spacy"):
        headsup("parse", "essays.csv", "--labels", "-o", name, *SMALL)
        assert headsup("search", pattern, name).out.splitlines() == wanted != []
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    texts = [row["text"] for row in csv.DictReader(io.StringIO(ESSAYS))]
    assert [span.text for doc in nlp.pipe(texts) for span in doc._.search(pattern)] == wanted


def test_a_doc_gives_the_named_nodes():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
    first, second = (doc := nlp("The dog chased a cat. It slept."))._.matches(WHO_DID)
    assert (first.span, first["who"].label_, first["did"].text) == (first["who"], "NP", "chased")
    assert (first["what"].text, second["what"], list(second)) == (
        "a cat",
        None,
        ["who", "did", "what"],
    )
    assert [match["who"].text for match in doc[6:]._.matches(WHO_DID)] == ["It"]


@pytest.mark.filterwarnings("error::spacy_headsup.HeadsupWarning")
def test_a_lexicalised_grammars_heads_are_used():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_grammar", config={"grammar": str(ROOT / "tests/releases/v2/lexicalised")})
    found = list(nlp("The old ferry left the harbour.")._.matches("/^NT/ <<# (__=word !< __)"))
    assert len(found) == 5 and all(match["word"][0] == match.span._.head_word for match in found)


def test_a_word_in_capitals_is_a_word_and_an_unknown_name_gets_a_warning():
    result = headsup("search", "X << NASA", "essays.csv", *SMALL)
    assert "at NASA" in result.out.splitlines() and not result.err
    result = headsup("search", "NP < NNZ|/^q/ | < DT", "essays.csv", *SMALL)
    assert "in the input matches NNZ, /^q/." in result.err and "a cat" in result.out


def test_a_row_has_the_named_nodes_and_the_tables_own_columns(tmp_path):
    header, first, second, _ = table(WHO_DID, "essays.csv", "--format", "csv")
    assert dict(zip(header, first, strict=True)) == {
        **{"text": "The dog", "label": "NP", "start": "0", "end": "7", "file": "essays.csv"},
        **{"id": "7", "line": "2", "sentence": "The dog chased a cat.", "language": "en"},
        **{"who": "The dog", "did": "chased", "what": "a cat"},
        **{"level": "A1", "input_label": "'=2+2"},
    }
    assert second[header.index("what")] == ""
    headsup("parse", "essays.csv", "--labels", "-o", "out.jsonl", *SMALL)
    assert table(WHO_DID, "out.jsonl", "--format", "csv")[1][-2:] == first[-2:]
    headsup("search", WHO_DID, "out.jsonl", "-o", "found.jsonl")
    found = json.loads((tmp_path / "found.jsonl").read_text().splitlines()[0])
    assert found["nodes"]["did"] == {"text": "chased", "label": "VBD", "start": 8, "end": 14}
    assert found["columns"] == {"level": "A1", "label": "=2+2"}


def test_a_match_stands_in_its_line():
    lines = headsup(
        "search", "NP < (NN < dog)", "essays.csv", *SMALL, "--format", "kwic"
    ).out.splitlines()
    assert {line.index("[") for line in lines} == {40}
    assert lines[2].split() == ["We", "saw", "[the", "old", "dog]", "at", "NASA.", "essays.csv:3"]


@pytest.mark.parametrize(
    ("pattern", "by", "rows"),
    [
        ("NP < DT", "text", ["The dog,2,16,125.0", "a cat,1,16,62.5", "the old dog,1,16,62.5"]),
        ("NP < DT", "head", ["dog,3,16,187.5", "cat,1,16,62.5"]),
        ("JJ|DT", "match_label", ["DT,4,16,250.0", "JJ,1,16,62.5"]),
        ("NP < DT", "file", ["essays.csv,4,16,250.0"]),
        ("NP < DT", "level", ["A1,3,8,375.0", "B2,1,7,142.8571", "C1,0,1,0.0"]),
        ("NP < JJ=kind", "kind", ["old,1,16,62.5"]),
    ],
)
def test_frequencies(pattern, by, rows):
    found = list(map(",".join, table(pattern, "essays.csv", "--count-by", by)))
    assert found == [f"{by},matches,words,per_thousand_words", *rows]


def test_a_table_by_two_things():
    def rows(*names):
        options = (part for name in names for part in ("--count-by", name))
        return list(map(",".join, table("NP < DT", "essays.csv", *options)))

    assert rows("head", "level") == [
        "head,level,matches,words,per_thousand_words",
        *["dog,A1,2,8,250.0", "cat,A1,1,8,125.0", "dog,B2,1,7,142.8571"],
    ]
    assert rows("level", "input_label")[2:] == ["B2,x,1,7,142.8571", "C1,y,0,1,0.0"]


@pytest.mark.parametrize("name", ["label", "text", "head", "file", "kind"])
def test_a_column_is_told_from_another_thing_of_its_name(tmp_path, name):
    (tmp_path / "a.csv").write_text(f"{name.title()},body\nmine,We saw the old dog.\n")
    arguments = "NP < JJ=kind", "a.csv", "--field", "body", "--count-by"
    result = headsup("search", *arguments, name, *SMALL)
    other = "node_kind" if name == "kind" else f"match_{name}"
    assert (result.status, result.out) == (1, "")
    assert f"{other} or input_{name.title()}" in result.err
    assert table(*arguments, f"input_{name}")[1][0] == "mine"
    wanted = {"label": "NP", "text": "the old dog", "head": "dog", "file": "a.csv", "kind": "old"}
    assert table(*arguments, other)[1][0] == wanted[name]


@pytest.mark.parametrize(
    ("language", "text", "heads"),
    [
        ("en", "The mayor's dog has been in the garden. It is calm.", {"dog", "garden", "calm"}),
        ("de", "Der alte Hund hat im Garten geschlafen.", {"Hund", "Garten", "geschlafen"}),
    ],
)
@pytest.mark.parametrize("labels", ["--labels", "--function-tags"])
def test_the_same_heads_are_counted_in_text_and_in_our_output_of_it(language, text, heads, labels):
    Path("story.txt").write_text(text)
    counting = "--lang", language, "--count-by", "head"
    wanted = table("__ < (__ < __)", "story.txt", *counting)
    counted = {row[0] for row in wanted}
    assert heads <= counted and not {"has", "been", "in", "hat"} & counted
    for name in ("out.jsonl", "out.spacy"):
        assert (
            headsup("parse", "story.txt", "--lang", language, labels, "-o", name, *SMALL).status
            == 0
        )
        assert table("__ < (__ < __)", name, *counting) == wanted


def test_a_named_node_is_told_from_the_match():
    assert "match_head or node_head" in (
        headsup("search", "NP < JJ=head", "essays.csv", *SMALL, "--count-by", "head").err
    )


def test_counting_by_what_is_not_there_is_an_error():
    result = headsup("search", "NP", "essays.csv", *SMALL, "--count-by", "age")
    assert (result.status, result.out) == (1, "") and "'age' is none" in result.err


@pytest.mark.parametrize(
    ("form", "mark"),
    [("text", "★"), ("forest", ", draw"), ("svg", 'class="found"'), ("html", 'class="found"')],
)
def test_the_view_has_only_the_sentences_that_match_with_their_marks(form, mark):
    shown = headsup(
        "view", "essays.csv", *SMALL, "--search", "NP < JJ || slept", "--format", form
    ).out
    assert shown.count(mark) == 2 and "NASA" in shown and "chased" not in shown
    assert form != "html" or ('id="s2"' in shown and 'id="s3"' in shown and 'id="s1"' not in shown)


def test_a_view_with_no_match_says_so():
    assert "no sentence matches" in headsup("view", DEMO_TREES, "--search", "NP < ROOT").err


def test_the_benchmark_counts_as_nltk_does():
    figures = json.loads(
        headsup("benchmark", DEMO_TREES, "--suite", "search", "--sentences", 20, "--json").out
    )
    assert figures["patterns_with_the_same_count"] == figures["patterns"] > 20
