"""What users stored with the third release opens whole, and gives what it gave then."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import spacy

from spacy_headsup.annotation.accepted import AcceptedTrees
from spacy_headsup.runs import ParserOptions, Reading
from spacy_headsup.runs.annotate import annotating
from tests.releases import freeze, freeze_v2, freeze_v3
from tests.releases.freeze import TEXT
from tests.releases.test_formats import assert_must_start_again, only_doc
from tests.support import headsup

V3 = Path(__file__).with_name("v3")


@pytest.fixture(autouse=True)
def expected(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(V3, tmp_path / "v3", copy_function=shutil.copyfile))
    return json.loads(Path("expected.json").read_text("utf-8"))


def assert_as_then(found, then, rounding=0.002):
    numbers = {"confidences", "probabilities"} & set(then)
    assert found == then | {key: pytest.approx(then[key], abs=rounding) for key in numbers}


@pytest.mark.parametrize("folder", ["taught", "small"])
def test_a_pipeline_with_learnt_roles_and_heads(expected, folder):
    rounding = 0.03 if folder == "small" else 0.002  # It ran in floats then, and in 8 bits now.
    assert_as_then(
        freeze_v3.analysed((nlp := spacy.load(folder))(TEXT)), expected[folder], rounding
    )
    nlp.to_disk("again")
    assert_as_then(freeze_v3.analysed(spacy.load("again")(TEXT)), expected[folder], rounding)


@pytest.mark.parametrize("grammar", ["grammar", "lexicalised"])
def test_the_grammars_and_the_language_model(expected, grammar):
    doc = freeze_v2.with_models(grammar)(TEXT)
    assert_as_then(freeze.described(doc), expected[grammar])
    assert freeze.surprisals(doc) == pytest.approx(expected["surprisals"], abs=0.002)
    if grammar == "lexicalised":
        assert freeze_v2.heads(doc) == expected["heads"]


@pytest.mark.parametrize("folder", freeze_v3.TRAINING)
def test_a_training_run_goes_on_from_its_checkpoint(folder):
    record = Path(folder, "training.json")
    epochs = json.loads(record.read_text("utf-8"))["epochs"]
    for finished in (record.name, "grammar.safetensors", "model.safetensors"):
        Path(folder, finished).unlink(missing_ok=True)
    freeze.run(f"{freeze_v3.TRAINING[folder]} --output {folder} --epochs 1")
    # An epoch that ran again would have other seconds.
    assert json.loads(record.read_text("utf-8"))["epochs"] == epochs


@pytest.mark.parametrize("language", freeze_v3.PARSING)
def test_a_docbin_with_roles_heads_and_probabilities(expected, language):
    assert freeze_v3.analysed(only_doc(f"parsed_{language}.spacy")) == expected[language]


def rows(output):
    lines = output.splitlines()
    return list(map(json.loads, lines) if output.startswith("{") else csv.DictReader(lines))


@pytest.mark.parametrize("suffix", ["spacy", "jsonl"])
@pytest.mark.parametrize("language", freeze_v3.PARSING)
def test_stored_output_answers_queries_without_a_parser(expected, language, suffix):
    name = f"parsed_{language}.{suffix}"
    for key, query in freeze_v3.QUERIES.items():
        found = rows(freeze.run(f"{query.format(name)} --pipeline gone").out)
        then = rows(expected[name][key])
        # A later release may add columns.
        assert [{column: row[column] for column in then[0]} for row in found] == then


def test_a_receipt_lets_its_file_be_replaced_until_that_is_edited():
    command = "parse de.jsonl --pipeline small --output parsed_{}.jsonl"
    freeze.run(command.format("de"))
    with open("parsed_en.jsonl", "a") as file:
        file.write("\n")
    assert "has changed since" in headsup(*command.format("en").split()).err


def test_shards_are_read_and_their_run_must_start_again():
    assert freeze.run("search S shards --pipeline gone --count").out == "2\n"
    assert_must_start_again(freeze_v3.SHARDING, "shards")
    assert "Shards kept" in freeze.run(freeze_v3.SHARDING).err


def test_the_journal_remembers_a_tree_that_the_file_has_lost_and_a_skip():
    Path("accepted.mrg").write_text("")
    with freeze_v3.editing() as (session, _):
        journal = session.accepted.journal
        assert list(journal.skipped) == [("Dogs", "bark", "loudly", ".")]
        assert journal.corrections == {("The", "ferry", "left", "."): 1}
        assert [node.label for node in session.shown.draft.tree.nodes] == ["S", "MINE", "VP"]


def test_the_journal_moves_out_of_the_folder_that_may_be_deleted():
    Path("accepted.mrg").chmod(0o600)
    for _ in range(2):
        with AcceptedTrees.opened(Path("accepted.mrg")) as accepted:
            assert (len(accepted.journal.trees), len(accepted.journal.skipped)) == (1, 1)
            assert accepted.journal.path.stat().st_mode == Path("accepted.mrg").stat().st_mode
        assert not list(Path().rglob("journal.jsonl"))
        shutil.rmtree(".headsup", ignore_errors=True)


def test_a_session_finds_the_parser_under_its_treebanks_name_as_that_release_cut_it(capsys):
    journal = Path(".headsup/accepted.mrg.annotation").rename(".headsup/he.v1.mrg.annotation")
    with (journal / "journal.jsonl").open("a") as file:
        file.write('\n{"format": "headsup-journal", "version": 1, "learnt": 1}')
    shutil.copytree("taught", "he_parser")
    options = ParserOptions(pipeline="taught")
    for _ in range(2):
        with annotating("drafts.tok", Path("he.v1.mrg"), None, Reading(), options, "text"):
            assert "Going on with the parser in he_parser." in capsys.readouterr().err
