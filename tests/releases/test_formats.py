"""What users stored with a release opens whole, and gives what it gave then."""

import json
import re
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_headsup.io.checksums import checksums_of
from tests.releases import freeze
from tests.support import headsup, parse_strings

V1 = Path(__file__).with_name("v1")
EXPECTED = json.loads((V1 / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def copy_of_v1(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(V1, tmp_path / "v1", copy_function=shutil.copyfile))


def assert_as_then(doc, name):
    found, then = freeze.described(doc), EXPECTED[name]
    assert found["trees"] == then["trees"]
    assert found["confidences"] == pytest.approx(then["confidences"], abs=0.002)


def assert_must_start_again(command, folder):
    for finished in ("grammar.safetensors", "model.safetensors", "training.json"):
        Path(folder, finished).unlink(missing_ok=True)
    before = checksums_of(Path(folder))
    assert re.search("earlier release began.*start again.*--force", headsup(*command.split()).err)
    assert checksums_of(Path(folder)) == before
    freeze.run(f"{command} --force" + " --epochs 1" * (" train " in command))


def only_doc(name):
    [doc] = DocBin(store_user_data=True).from_disk(name).get_docs(spacy.vocab.Vocab())
    return doc


@pytest.mark.parametrize("method", freeze.METHODS)
def test_a_pipeline_with_its_ranking_cues_and_scorer(method):
    nlp = freeze.load(method)
    assert_as_then(nlp(freeze.TEXT), method)
    nlp.to_disk("pipeline")
    assert_as_then(spacy.load("pipeline")(freeze.TEXT), method)


def test_a_pipeline_keeps_the_default_method_of_its_day():
    assert_as_then(spacy.load("pipeline")(freeze.TEXT), "cued")


def test_a_components_bytes():
    nlp = spacy.blank("xx")
    parser = nlp.add_pipe("headsup_parser", config={"encoder": "pipeline/headsup_parser/encoder"})
    parser.from_bytes(Path("cued.bytes").read_bytes())
    assert_as_then(nlp(freeze.TEXT), "cued")


def test_a_ranking():
    options = "--pipeline pipeline --method heads --ranking ranking.json"
    assert freeze.run(f"parse records.jsonl {options}").out == EXPECTED["ranked"]


def test_a_grammar_and_a_language_model():
    doc = freeze.with_models()(freeze.TEXT)
    assert_as_then(doc, "grammar")
    assert freeze.surprisals(doc) == pytest.approx(EXPECTED["surprisals"], abs=0.002)


@pytest.mark.parametrize("kind", freeze.TRAINING)
def test_a_stopped_training_run_must_start_again(kind):
    assert_must_start_again(f"{kind} train trees.mrg --output {kind} {freeze.TRAINING[kind]}", kind)


def test_docbins():
    assert_as_then(parsed := only_doc("parsed.spacy"), "refined")
    assert parsed.user_data["record"]["id"] == 7
    assert_as_then(scored := only_doc("scored.spacy"), "grammar")
    assert freeze.surprisals(scored) == EXPECTED["surprisals"]
    first = next(DocBin().from_disk("gold.spacy").get_docs(spacy.vocab.Vocab()))
    assert parse_strings(first)[0] in Path("trees.mrg").read_text("utf-8")


@pytest.mark.parametrize("folder", freeze.SHARDED)
def test_shards_are_read_and_their_run_must_start_again(folder):
    assert freeze.run(f"search __ {folder} --pipeline gone --count").out != "0\n"
    command = f"parse records.jsonl --pipeline pipeline --output {folder}/ {freeze.SHARDED[folder]}"
    assert_must_start_again(command, folder)


def test_jsonl_is_read_and_written_as_it_was():
    def rounded(text):
        return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=0.002))

    again = freeze.run("parse parsed.jsonl --pipeline pipeline --method refined --format jsonl")
    found = json.loads(again.out)
    assert found["headsup"].pop("language") == "en"  # A field that came later.
    assert found == rounded(Path("parsed.jsonl").read_text("utf-8"))


@pytest.mark.parametrize(
    "command",
    [
        "parse records.jsonl --pipeline pipeline --output parsed.mrg",
        "parse records.jsonl --pipeline pipeline --output parsed.jsonl",
        "parse records.jsonl --pipeline pipeline --output parsed.spacy",
        "convert parsed.mrg --output gold.spacy",
        "rank trees.mrg --max-sentences 5 --pipeline pipeline --output ranking.json",
    ],
)
def test_an_earlier_releases_output_needs_force_once(command):
    output = Path(command.split()[-1])
    assert "--force" in headsup(*command.split()).err
    freeze.run(f"{command} --force"), freeze.run(command)
    assert output.read_bytes() != (V1 / output).read_bytes()
