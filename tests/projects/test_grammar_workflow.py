import gzip
import json
import shutil
from itertools import chain
from unittest import mock

import pytest

from projects.reports.grammars import extensions, restarts, workflow
from projects.reports.grammars.corpora import DOMAINS, corpora
from projects.reports.grammars.runs import KINDS, all_runs
from spacy_headsup.trees import read_treebank
from tests.support import DEMO_TREES, penn_stand_in


@pytest.fixture
def data(tmp_path):
    known = corpora(tmp_path / "data")
    for corpus in known.values():
        for file in chain(corpus.train, *corpus.tests.values()):
            file.parent.mkdir(parents=True, exist_ok=True)
            if file.suffix not in (".txt", ".gz"):
                shutil.copy(DEMO_TREES, file)
    lines = [gold.sentence.text for gold in read_treebank(DEMO_TREES).trees]
    for number, name in enumerate(["adv.txt", "00.txt", "00.txt"]):
        folder = known["news"].train[number].parent
        (folder / name).write_text("\n".join(lines[number::3]), newline="\r\n")
        for other in ("SOURCE.txt", "int.txt"):
            (folder / other).write_text("This is no part of the text.")
    for domain in DOMAINS:
        known[domain].train[0].write_bytes(gzip.compress("\n".join(lines).encode()))
    return tmp_path / "data"


def test_the_tables_keep_given_trees_and_each_start_apart(data, tmp_path):
    outputs, only = tmp_path / "out", "craft/gold-*,news/random-scalar-0,news/cues-neural-0"
    workflow.parse(data, outputs, only="craft-gold")
    workflow.train(data, outputs, only=only)
    workflow.evaluate(data, outputs, only=only)

    gold, random, cues = json.loads((outputs / "grammars.json").read_text())["runs"]
    assert gold["shapes_f1"] == 100 and random["guide_agreement"] is None
    guide, f1 = cues["guide_f1"]["MCTB"], cues["tests"]["MCTB"]
    assert guide > f1["random"] and f1["grammar"] == pytest.approx(cues["sentence_f1"])
    talk, table_4 = ((outputs / name).read_text("utf-8") for name in ("talk.md", "table4.md"))
    assert f"| The guide alone | `cues` | {guide:.1f} | {guide:.1f} |" in talk
    assert f"| Neural PCFG | `cues` | {f1['grammar']:.1f} | {f1['grammar']:.1f} |" in talk
    assert f"| Scalar PCFG | `random` | {random['sentence_f1']:.1f} |" in talk
    assert "| Gold | 100.0 |" in table_4 and "Gold" not in talk and "cues" not in table_4
    assert not any("part of" in sentence.text for sentence in corpora(data)["news"].text())


def test_each_kind_from_a_random_start_has_as_many_seeds(data):
    runs = all_runs(corpora(data), [], seeds=2, domain_seeds=1)
    found = {run.name for run in runs if run.name.startswith("news/random-")}
    assert found == {f"news/random-{kind}-{seed}" for kind in KINDS for seed in (0, 1)}


def test_a_domain_has_its_own_table_over_the_seeds_and_their_trials(data, tmp_path):
    outputs, options = tmp_path / "out", {"only": "law/random-neural-*", "domain_seeds": 3}
    workflow.train(data, outputs, epochs=1, **options)
    workflow.evaluate(data, outputs, sample=5, **options)
    restarts.main(data, outputs)

    runs = json.loads((outputs / "grammars.json").read_text())["runs"]
    low, *_, high = f1 = sorted(run["tests"]["MCTB"]["grammar"] for run in runs)
    domains, talk, trials = (
        (outputs / f"{name}.md").read_text("utf-8") for name in ("domains", "talk", "restarts")
    )
    middle = sum(f1) / 3
    assert f"| Neural PCFG | {middle:.1f} ({low:.1f}–{high:.1f}) | {high:.1f} |" in domains
    assert "Law" not in talk and "Literature" not in domains
    assert f"| The last F1 itself | 1.00 | {high - middle:+.1f} |" in trials

    (outputs / "restarts.md").unlink()
    with mock.patch.object(restarts, "after_trial", side_effect=AssertionError("tried again")):
        restarts.main(data, outputs)
    assert (outputs / "restarts.md").read_text("utf-8") == trials


def test_a_measure_is_judged_within_each_group_of_seeds():
    """The second group is better by every measure, which says nothing about a seed."""
    table = restarts.foretelling_table(
        [
            ([40, 42, 44], {"Right": [1, 2, 3], "Wrong": [3, 2, 1]}),
            ([64, 60, 62], {"Right": [13, 11, 12], "Wrong": [11, 13, 12]}),
        ]
    )
    assert "| Right | 1.00 | +2.0 |" in table and "| Wrong | -1.00 | -2.0 |" in table


@pytest.fixture
def asked(monkeypatch):
    """The text, dev text and recipe of each run. A tiny grammar is trained in its place."""
    runs, induce = [], workflow.grammars.induce

    def briefly(text, recipe, *, dev=None, **options):
        runs.append((text, dev, recipe))
        small = recipe.changed(epochs=1, embedding_size=8, encoder_size=4, preterminals=4)
        return induce(text, small, dev=dev, **options)

    monkeypatch.setattr(workflow.grammars, "induce", briefly)
    return runs


def test_the_papers_recipe_is_run_unchanged_on_the_opinions(data, tmp_path, asked):
    extensions.paper(data, tmp_path / "out", sample=5)

    opinions, kinds = corpora(data)["law"].text(), ("compound", "neural")
    assert asked == [(opinions, None, workflow.grammars.preset("paper", kind)) for kind in kinds]
    compound, neural = (tmp_path / "out/paper.md").read_text("utf-8").splitlines()[3:5]
    assert compound.startswith("| Compound PCFG |") and "≤" in compound
    assert neural.startswith("| Neural PCFG |") and "≤" not in neural


def test_the_penn_treebank_gets_the_papers_splits_and_settings(data, tmp_path, asked):
    ptb, outputs, only = penn_stand_in(tmp_path), tmp_path / "out", "ptb/random-*-0"
    workflow.train(data, outputs, only=only, ptb=ptb)
    workflow.evaluate(data, outputs, only=only, ptb=ptb)

    assert [recipe for *_, recipe in asked] == [
        workflow.grammars.preset("paper", kind).changed(restarts=1)
        for kind in ("scalar", "neural", "compound")
    ]
    sections = [[sentence.words[1] for sentence in part] for part in asked[0][:2]]
    assert sections == [[str(section) for section in range(2, 22)], ["22"]]
    [gold] = corpora(data, ptb)["ptb"].gold()["§23"]
    assert gold.sentence.words == ("Section", "23", "is", "here")
    talk = (outputs / "talk.md").read_text("utf-8")
    assert "## Penn Treebank" in talk and "F1 on §23" in talk and "| Compound PCFG |" in talk
