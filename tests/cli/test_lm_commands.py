import csv
import json

import pytest

from spacy_headsup.benchmarks import rnng as benchmark_rnng
from spacy_headsup.language_models import LanguageModel, Sampling
from spacy_headsup.trees import to_brackets
from tests.grammar_support import known_grammar, sentence, sentences_of
from tests.language_models.support import toy_trees
from tests.support import headsup

TINY = "--size", 8, "--inference-size", 4, "--epochs", 1


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A toy treebank, its text, its grammar, and an LSTM and an RNNG trained on it."""
    folder, trees = tmp_path_factory.mktemp("lm"), toy_trees(40)
    (folder / "trees.mrg").write_text("".join(f"{to_brackets(tree)}\n" for tree in trees))
    (folder / "text.txt").write_text("".join(f"{' '.join(tree.tokens)}.\n\n" for tree in trees))
    known_grammar().save(folder / "grammar")
    for kind in ("lstm", "rnng"):
        train(folder / "trees.mrg", "--kind", kind, "--output", folder / kind, *TINY)
    return folder


def train(*arguments):
    result = headsup("lm", "train", *arguments, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def evaluate(*arguments):
    return json.loads(headsup("lm", "evaluate", *arguments, "--json").out)


def test_all_kinds_count_the_same_tokens_in_a_treebank_and_in_its_text(folder, tmp_path):
    record = train(
        folder / "text.txt", "--kind=urnng", "--init", folder / "rnng", "--output", tmp_path
    )
    assert record["kind"] == "urnng" and record["recipe"]["architecture"]["size"] == 8
    models, found = (folder / "lstm", folder / "rnng", tmp_path), []
    for model in models:
        found.append(evaluate(model, folder / "trees.mrg", "--samples", 5))
        assert found[-1] == evaluate(model, folder / "text.txt", "--samples", 5)
    assert {figures["tokens"] for figures in found} == {
        sum(len(tree) + 1 for tree in toy_trees(40))
    }
    assert [figures["samples"] for figures in found] == [None, 5, 5]
    for model, figures in zip(models, found, strict=True):
        wanted = LanguageModel.load(model).perplexity(sentences_of(toy_trees(40)), Sampling(5))
        assert figures["perplexity"] == pytest.approx(wanted.value, abs=0.01)


def test_raw_text_is_parsed_by_the_parser_or_by_a_grammar(folder, tiny_pipeline, tmp_path):
    sources = {"--pipeline": tiny_pipeline, "--grammar": folder / "grammar"}
    for option, source in sources.items():
        record = train(folder / "text.txt", option, source, "--output", tmp_path / option, *TINY)
        assert record["train_sentences"] + record["dev_sentences"] == 40
    assert len({LanguageModel.load(tmp_path / option).to_bytes() for option in sources}) == 2


def test_a_run_is_resumed_and_other_settings_need_restart(folder, tmp_path):
    command = "lm", "train", folder / "trees.mrg", "--output", tmp_path, *TINY
    headsup(*command)
    assert "Resuming" in headsup(*command).err
    assert "other data or settings" in headsup(*command, "--kind", "urnng").err
    assert headsup(*command, "--kind", "urnng", "--restart").status == 0


def test_pairs_are_tokenised_and_reported_by_construction(folder, tmp_path):
    rows = "grammatical\tungrammatical\nAda saw Bo.\tSaw Ada Bo.\nAda swam.\tAda swum.\n"
    (tmp_path / "order.tsv").write_text(rows)
    arguments = folder / "rnng", folder / "text.txt", "--pairs", tmp_path, "--samples", 5
    order = evaluate(*arguments)["pairs"]["constructions"]["order"]
    assert (order["scored"], order["unknown"], order["total"]) == (1, 1, 2)
    text = headsup("lm", "evaluate", *arguments).out
    assert "5 samples" in text and text.splitlines()[-4].split()[-3:] == ["1", "1", "2"]


def test_surprisals_are_a_table_of_words_and_ends(folder):
    result = headsup("lm", "surprisal", folder / "rnng", "-", stdin=b"Ada swam. Bo!")
    rows = list(csv.DictReader(result.out.splitlines(), delimiter="\t"))
    assert [row["word"] for row in rows] == ["Ada", "swam", "</s>", "Bo", "</s>"]
    assert "".join(row["sentence"] + row["known"] for row in rows) == "1110112121"
    model = LanguageModel.load(folder / "rnng")
    wanted = model.surprisals(sentence("Ada swam")) + model.surprisals(sentence("Bo"))
    assert [float(row["surprisal"]) for row in rows] == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train {}/text.txt --kind lstm --method cued --output {}/new", "reads no trees"),
        ("train {}/trees.mrg --init {}/lstm --output {}/new", "cannot be fine-tuned"),
        ("train {}/trees.mrg --init {}/rnng --size 4 --output {}/new", "its own --size"),
        ("train {}/trees.mrg --init {}/rnng --output {}/rnng", "another --output"),
        ("train {}/trees.mrg --output {}/text.txt", "is a file"),
        ("train {}/trees.mrg --epochs 0 --output {}/new", "epochs must be above 0"),
        ("train - --kind lstm --output {}/new", "too few sentences"),
        ("evaluate {}/grammar {}/text.txt", "there is no model.safetensors"),
        ("evaluate {}/rnng -", "no sentence of 1 to 200 words"),
        ("evaluate {}/rnng {}/text.txt --pairs {}/missing.tsv", "missing.tsv: cannot be read"),
        ("evaluate {}/rnng {}/text.txt --temperature 0", "temperature must be above 0"),
        ("surprisal {}/rnng -", "no word to score"),
    ],
)
def test_a_mistake_is_a_message(command, message, folder):
    result = headsup("lm", *(part.format(folder) for part in command.split()), stdin=b"?!\n")
    assert result.status == 1 and message in result.err
    assert not (folder / "new").exists()


def test_the_benchmark_compares_equal_results(monkeypatch):
    monkeypatch.setattr(benchmark_rnng, "SENTENCES", 2)
    figures = json.loads(headsup("benchmark", "--suite", "rnng", "--json").out)
    assert figures["largest_difference"] < 1e-3
    assert figures["speedup"] == figures["oracle_seconds"] / figures["batched_seconds"]
