"""What users stored with the second release opens whole, and gives what it gave then."""

import json
import shutil
from pathlib import Path

import pytest
import spacy

from tests.releases import freeze, freeze_v2
from tests.releases.freeze import TEXT
from tests.releases.test_formats import assert_must_start_again, only_doc

V2 = Path(__file__).with_name("v2")
EXPECTED = json.loads((V2 / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def copy_of_v2(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(V2, tmp_path / "v2", copy_function=shutil.copyfile))


def assert_as_then(doc, name):
    found, then = freeze.described(doc), EXPECTED[name]
    assert found["trees"] == then["trees"]
    rounding = 0.02 if name == "small" else 0.002  # It ran in floats then, and in 8 bits now.
    assert found["confidences"] == pytest.approx(then["confidences"], abs=rounding)


@pytest.mark.parametrize("folder", ["taught", "small"])
def test_a_pipeline_with_a_labeller_or_a_small_model(folder):
    assert_as_then((nlp := spacy.load(folder))(TEXT), folder)
    nlp.to_disk("again")
    assert_as_then(spacy.load("again")(TEXT), folder)


@pytest.mark.parametrize("method", ["cued", "refined"])
def test_the_cues_and_the_scorer_in_a_components_bytes(method):
    assert_as_then(freeze_v2.from_bytes(method)(TEXT), method)


@pytest.mark.parametrize("grammar", ["grammar", "lexicalised"])
def test_the_grammars_and_the_language_model(grammar):
    doc = freeze_v2.with_models(grammar)(TEXT)
    assert_as_then(doc, grammar)
    assert freeze.surprisals(doc) == pytest.approx(EXPECTED["surprisals"], abs=0.002)


@pytest.mark.parametrize("folder", freeze_v2.TRAINING)
def test_a_stopped_training_run_must_start_again(folder):
    assert_must_start_again(f"{freeze_v2.TRAINING[folder]} --output {folder}", folder)


def test_docbins_with_labels_heads_and_surprisals():
    assert_as_then(parsed := only_doc("parsed.spacy"), "parsed")
    assert [token.tag_ for token in parsed] == EXPECTED["tags"]
    # Its last cell was Frazier's score, whose definition has changed since.
    now, then = freeze.run("measure parsed.spacy").out, EXPECTED["measure"].rpartition(",")[0]
    assert all(map(str.startswith, now.splitlines(), then.splitlines())) and now.count("\n") == 2
    assert_as_then(scored := only_doc("scored.spacy"), "lexicalised")
    assert freeze_v2.heads(scored) == EXPECTED["heads"]
    assert freeze.surprisals(scored) == EXPECTED["surprisals"]


@pytest.mark.parametrize("name", ["parsed.jsonl", "parsed.mrg"])
def test_labelled_output_is_searched_without_a_parser(name):
    assert freeze.run(f"search NP<DT {name} --pipeline gone").out == EXPECTED["search"]


@pytest.mark.parametrize("folder", freeze_v2.SHARDED)
def test_shards_are_read_and_their_run_must_start_again(folder):
    assert freeze.run(f"search __ {folder} --pipeline gone --count").out != "0\n"
    command = f"parse records.jsonl --output {folder}/ {freeze_v2.SHARDED[folder]}"
    assert_must_start_again(command, folder)
