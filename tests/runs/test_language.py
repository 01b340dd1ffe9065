"""A text's language is told, named and used."""

import csv
import warnings

import pytest
import spacy

from spacy_headsup import HeadsupWarning
from tests.support import SAMPLE_TEXT, headsup

GERMAN = (
    "Meine Stadt hat zwei Brücken, die über den Fluss führen. Im Sommer gehen wir oft schwimmen, "
    "weil das Wasser warm ist. Am Abend sitzen viele Leute am Ufer."
)
RUSSIAN = "В нашем городе два моста. Летом мы часто ходим купаться, потому что вода тёплая."
SMALL = "--method", "small"


@pytest.mark.downloads
@pytest.mark.parametrize(
    ("command", "code", "text"), [("parse", "ru", RUSSIAN), ("measure", "de", GERMAN)]
)
def test_a_command_names_the_language_and_uses_it(command, code, text):
    told = headsup(command, "-", stdin=text.encode())
    assert told.status == 0 and told.err.count(f"--lang {code}") == 1
    assert told.out == headsup(command, "-", "--lang", code, stdin=text.encode()).out


@pytest.mark.parametrize(
    "command", ["parse", "view", "search X", "distil --output out", "evaluate"]
)
def test_no_command_gives_german_to_the_english_model(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree = f"(S {' '.join(f'(A {word})' for word in GERMAN.split())})"
    (tmp_path / "essay").write_text(tree if command == "evaluate" else GERMAN, "utf-8")
    result = headsup(*command.split(), "essay", *SMALL)
    assert result.status == 1 and "--lang de" in result.err and "No small model" in result.err


@pytest.mark.parametrize(
    "text",
    [
        "Stop.",
        "Dogs bark.",
        "Colorless green ideas sleep furiously.",
        "Café au lait, please.",
        "42",
    ],
)
def test_short_english_stays_english(text):
    result = headsup("parse", "-", *SMALL, stdin=text.encode())
    assert (result.status, result.err) == (0, "") and result.out


def test_a_given_language_overrules_the_text():
    result = headsup("parse", "-", *SMALL, "--lang", "en", stdin=GERMAN.encode())
    assert (result.status, result.err) == (0, "") and result.out


def test_a_german_essay_among_english_ones_gets_no_english_measures(tmp_path):
    for name, text in {"a.txt": SAMPLE_TEXT, "b.txt": GERMAN, "c.txt": "It rained."}.items():
        (tmp_path / name).write_text(text, "utf-8")
    result = headsup("measure", tmp_path, *SMALL)
    assert [row["file"] for row in csv.DictReader(result.out.splitlines())] == ["a.txt", "c.txt"]
    assert result.status == 3 and "b.txt: it is in another language (de)" in result.err


def test_a_pipelines_language_stands_with_one_warning():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small"})
    with warnings.catch_warnings(action="error", category=HeadsupWarning):
        list(map(nlp, SAMPLE_TEXT.split(". ")))
    with pytest.warns(HeadsupWarning, match='blank\\("de"\\)') as caught:
        assert all(nlp(text).spans["constituents"] for text in (GERMAN, RUSSIAN))
    assert len(caught) == 1
