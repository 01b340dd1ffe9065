import json
import subprocess
import sys
import time
from collections import Counter

import nltk
import pytest

from spacy_headsup.benchmarks import inside as benchmark_inside
from spacy_headsup.evaluation import score_trees
from spacy_headsup.grammars import Grammar, parse, sample
from spacy_headsup.training.checkpoints import CHECKPOINT_NAME
from spacy_headsup.trees import read_treebank, to_brackets
from tests.grammar_support import known_grammar
from tests.support import ROOT, headsup

SMALL = ["--nonterminals", "4", "--preterminals", "6", "--embedding-size", "8", "--epochs", "2"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, trees = tmp_path_factory.mktemp("corpus"), sample(known_grammar(), 60, max_words=9)
    (folder / "trees.mrg").write_text("".join(to_brackets(tree) + "\n" for tree in trees))
    text = " ".join(" ".join(tree.tokens) + "." for tree in trees)
    (folder / "text.txt").write_text(f"(Applause.) {text} Bo.")
    known_grammar().save(folder / "known")
    return folder


def train(source, output, *options, **keywords):
    return headsup("grammar", "train", source, "--output", output, *SMALL, *options, **keywords)


@pytest.mark.parametrize("kind", ["scalar", "neural", "compound", "lexicalised"])
@pytest.mark.parametrize("source", ["text", "trees"])
def test_train_then_analyse(files, tmp_path, kind, source):
    trained = train(files / "trees.mrg", tmp_path, "--kind", kind, "--from", source, "--json")
    record = json.loads(trained.out)
    assert (record["from"], record["recipe"]["architecture"]["kind"]) == (source, kind)
    analysed = headsup("grammar", "analyse", tmp_path, files / "trees.mrg", "--json", "--no-report")
    figures = json.loads(analysed.out)
    grammar, gold = Grammar.load(tmp_path), read_treebank(files / "trees.mrg").scorable()
    trees = parse(grammar, sentences := [truth.sentence for truth in gold])
    assert figures["sentences"] == 60
    assert figures["perplexity"] == pytest.approx(grammar.perplexity(sentences).value, abs=0.01)
    assert figures["sentence_f1"] == pytest.approx(score_trees(trees, gold).sentence_f1, abs=0.01)
    # Each preterminal counts as its commonest gold tag, so one tag for all words is the least.
    tags = Counter(tag for truth in gold for tag in truth.tree.tags)
    assert figures["preterminal_accuracy"] >= round(100 * max(tags.values()) / tags.total(), 2)


def test_the_true_grammar_has_nearly_all_of_its_own_symbols_right(files):
    command = "grammar", "analyse", files / "known", files / "trees.mrg", "--json", "--no-report"
    figures = json.loads(headsup(*command).out)
    assert figures["preterminal_accuracy"] > 95 and figures["rule_accuracy"] > 90


def test_raw_text_is_told_from_trees_and_skips_are_counted(files, tmp_path):
    result = train(files / "text.txt", tmp_path, "--dev", files / "trees.mrg")
    assert "60 training sentences, 60 dev sentences" in result.err
    assert "Skipped 2 sentences of fewer than 2 words" in result.err


def test_shapes_can_come_from_the_parser(files, tiny_pipeline, tmp_path):
    text = (files / "text.txt").read_bytes()
    options = "--from", "trees", "--pipeline", tiny_pipeline, "--method", "heads", "--json"
    record = json.loads(train("-", tmp_path, *options, stdin=text).out)
    assert (record["from"], record["train_sentences"]) == ("trees", 57)


def test_the_start_is_recorded_and_one_that_cannot_apply_is_refused(files, tiny_pipeline, tmp_path):
    for start, options in {
        "cues": ["--direction", "head-final"],
        "random": ["--start", "random"],
        "parser": ["--start", "parser", "--pipeline", tiny_pipeline, "--method", "heads"],
    }.items():
        record = json.loads(train(files / "text.txt", tmp_path / start, *options, "--json").out)
        assert (record["start"], record["from"]) == (start, "text")
        assert start != "cues" or record["direction"] == "head-final"
    refused = train(files / "trees.mrg", tmp_path, "--from", "trees", "--start", "parser")
    assert "no shapes to guide" in refused.err


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(files, tmp_path):
    options = [*SMALL, "--kind", "compound", "--batch-size", "2"]
    arguments = ["grammar", "train", str(files / "trees.mrg"), *options, "--output"]
    stopped = tmp_path / "stopped"
    command = [sys.executable, "-m", "spacy_headsup", *arguments, stopped]
    with subprocess.Popen([*command, "--checkpoint-seconds", "0"], cwd=ROOT) as process:
        while process.poll() is None and not (stopped / CHECKPOINT_NAME).exists():
            time.sleep(0.01)
        process.kill()
    assert not (stopped / Grammar.STORED.FILE).exists()
    assert "Resuming" in headsup(*arguments, stopped).err
    assert "Resuming" not in headsup(*arguments, tmp_path / "whole").err
    assert (stopped / Grammar.STORED.FILE).read_bytes() == (
        tmp_path / "whole" / Grammar.STORED.FILE
    ).read_bytes()


def test_other_settings_in_the_same_folder_need_restart(files, tmp_path):
    train(files / "trees.mrg", tmp_path)
    refused = train(files / "trees.mrg", tmp_path, "--seed", 1)
    assert refused.status == 1 and "other data or settings" in refused.err
    assert train(files / "trees.mrg", tmp_path, "--seed", 1, "--restart").status == 0


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "there are 0"),
        ("Hello.", [], "1 shorter"),
        ("word " * 40, [], "Raise the length limit"),
        ("(S (A a) (B b))\n(S (A a)", [], "line 2"),
        ("Ada saw Bo.", ["--method", "heads"], "--from trees"),
        ("Ada saw Bo.", ["--learning-rate", 0], "learning_rate"),
        ("Ada saw Bo.", ["--dev", "no-such-file"], "no-such-file"),
    ],
)
def test_mistakes_are_messages(tmp_path, content, options, message):
    (tmp_path / "input.txt").write_text(content)
    result = train(tmp_path / "input.txt", tmp_path / "out", *options)
    assert (result.status, result.out) == (1, "")
    assert message in result.err
    assert not (tmp_path / "out").exists()


def test_analyse_writes_its_report(files, tmp_path):
    options = "--output", tmp_path, "--samples", 0
    result = headsup("grammar", "analyse", files / "known", files / "trees.mrg", *options)
    assert result.out.splitlines()[7].split() == ["Preterminal", "accuracy", "100.0"]
    assert str(tmp_path / "index.html") in result.err and (tmp_path / "index.html").exists()


def test_sample_and_export(files):
    pcfg = nltk.PCFG.fromstring(headsup("grammar", "export", files / "known").out)
    lines = headsup("grammar", "sample", files / "known", "--count", 3).out.splitlines()
    assert [len(list(nltk.ViterbiParser(pcfg).parse(line.split()))) for line in lines] == [1] * 3


def test_the_benchmark_agrees_with_torch_struct_and_sees_memory_grow():
    pytest.importorskip("torch_struct")
    figures = benchmark_inside.measure(lengths=(3, 12), compared_length=3, repeats=1)
    assert figures["torch_struct"]["largest_difference"] < 1e-4
    short, long = (row["peak_mb"] for row in figures["inside"])
    assert 16 * 3 * 1800 * 4e-6 < short < long
