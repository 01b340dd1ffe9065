import json
import shutil
import sys

import pytest
import spacy

from spacy_headsup.benchmarks.small import PEER
from spacy_headsup.models.ranking import AttentionRanking
from tests.support import (
    DEMO_TREES,
    SAMPLE_FILE,
    SAMPLE_TEXT,
    headsup,
    parse_strings,
    save_tiny_encoder,
)


def as_json(*arguments):
    result = headsup(*arguments, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def test_a_ranking_goes_from_rank_to_parse(tiny_encoder, tmp_path):
    encoder, file = ("--encoder", tiny_encoder), tmp_path / "ranking.json"
    unranked = headsup("parse", SAMPLE_FILE, *encoder)
    assert unranked.status == 1 and "headsup rank" in unranked.err
    assert headsup("rank", SAMPLE_FILE, *encoder, "--output", file).status == 0
    assert AttentionRanking.load(file).made_from["text"] == "sample.txt"
    parsed = headsup("parse", SAMPLE_FILE, *encoder, "--ranking", file)
    assert len(parsed.out.splitlines()) == 23


def test_saved_trees_score_as_the_parser_does(tiny_pipeline, tmp_path):
    trees = tmp_path / "trees.mrg"
    parsed = as_json("evaluate", DEMO_TREES, "--pipeline", tiny_pipeline, "--output", trees)
    saved = as_json("evaluate", DEMO_TREES, "--predicted", trees, "--compare", DEMO_TREES)
    keys = ["sentences", "sentence_f1", "corpus_f1"]
    assert [saved[key] for key in keys] == [parsed[key] for key in keys]
    assert saved["compared"]["sentence_f1"] == 100 and saved["compared"]["p_value"] < 0.01


def test_the_report_says_what_it_counts(tiny_pipeline):
    options = "--pipeline", tiny_pipeline, "--control", "--remove-punctuation"
    printed = headsup("evaluate", DEMO_TREES, *options).out
    for part in ["Sentence F1", "no attention control", "right branching", "removed before"]:
        assert part in printed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("mayor", "major"), "major"),
        (lambda t: t[: t.rindex("\n(")], "line 22"),
    ],
)
def test_other_tokens_or_another_count_are_an_error(tmp_path, change, message):
    (tmp_path / "other.mrg").write_text(change(DEMO_TREES.read_text()))
    result = headsup("evaluate", DEMO_TREES, "--predicted", tmp_path / "other.mrg")
    assert result.status == 1 and message in result.err


def test_fit_goes_from_text_and_trees_to_a_labelling_pipeline(tiny_encoder, tmp_path):
    options = "--encoder", tiny_encoder, "--effort", "quick", "--output", tmp_path / "parser"
    assert headsup("fit", SAMPLE_FILE, "--trees", DEMO_TREES, *options).status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["parser"]
    assert "(NP" in headsup("parse", SAMPLE_FILE, "--pipeline", tmp_path / "parser").out


def test_a_fit_that_dies_while_saving_leaves_the_earlier_pipeline(
    tiny_pipeline, tmp_path, monkeypatch
):
    folder = shutil.copytree(tiny_pipeline, tmp_path / "parser")
    before = parse_strings(spacy.load(folder)(SAMPLE_TEXT))

    def die(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(AttentionRanking, "to_bytes", die)
        options = "--pipeline", folder, "--method", "heads", "--output", folder
        assert headsup("fit", SAMPLE_FILE, *options).status != 0
    assert parse_strings(spacy.load(folder)(SAMPLE_TEXT)) == before


def test_fit_never_replaces_a_folder_of_other_things(tmp_path):
    (tmp_path / "thesis.txt").write_text("Years of work.")
    result = headsup("fit", SAMPLE_FILE, "--output", tmp_path)
    assert result.status == 1 and (tmp_path / "thesis.txt").exists()


@pytest.fixture
def clock(monkeypatch):
    """The benchmark's jobs run once, and are said to take these seconds, or else one."""
    seconds = {
        "forward": 0.5,
        "cued": 2,
        "cued_int8": 1.5,
        "fit_quick": 4,
        "all": 9,
        "long": 30,
        "small_labels": 0.25,
    }
    starts = {"blank": 2, "match": 3}  # These are not run: each is a new process.

    def best_seconds(jobs, repeats):
        for name in jobs:
            if name not in starts:
                jobs[name]()
        return {name: (seconds | starts).get(name, 1) for name in jobs}

    def repeat(call, **_):
        call()
        return [0.009, 0.001, 0.002]

    for suite in ("parser", "small"):
        monkeypatch.setattr(f"spacy_headsup.benchmarks.{suite}.best_seconds", best_seconds)
    monkeypatch.setattr("timeit.repeat", repeat)


@pytest.mark.parametrize(
    ("suite", "ratios"),
    [
        ("scaling", {"ten_times_the_text_ratio": 9, "1000_words_to_40_words_ratio": 30}),
        ("fit", {"fit_quick_ratio": 8, "fit_quick_sentences_per_second": 1.25}),
    ],
    ids=["scaling", "fit"],
)
def test_the_benchmark_gives_ratios_for_an_encoder_without_a_ranking(
    tiny_encoder, clock, suite, ratios
):
    figures = as_json("benchmark", "--encoder", tiny_encoder, "--suite", suite, "--sentences", 5)
    assert figures["sentences"] == 5 and {name: figures[name] for name in ratios} == ratios


@pytest.mark.slow
def test_the_benchmark_times_every_method_that_is_ready_and_their_starts(tmp_path, clock):
    encoder = save_tiny_encoder(tmp_path, layers=1)  # Each layer takes seconds to export.
    figures = as_json("benchmark", "--encoder", encoder, "--sentences", 5)
    assert (figures["cued_ratio"], figures["cued_int8_ratio"]) == (4, 3)
    assert "refined_ratio" not in figures and "small_int8_ratio" not in figures
    names = "sentences_per_second", "latency_ms", "first_match_to_blank_ratio"
    assert [figures[f"small_labels_{name}"] for name in names] == [20, 2, 1.5]
    if sys.platform == "linux":  # This comes from a real process, and is None if that fails.
        assert 50 < figures["small_labels_peak_mb"] < 2000
    assert ("small_times_faster_than_en_core_web_sm" in figures) == spacy.util.is_package(PEER)


def test_a_perfect_score_stays_apart_from_the_next_column():
    report = headsup("evaluate", DEMO_TREES, "--predicted", DEMO_TREES).out
    assert "100.0 (100.0 to 100.0)  100.0 (100.0 to 100.0)" in report
