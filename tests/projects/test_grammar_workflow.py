import json
import shutil
from itertools import chain
from unittest import mock

import pytest

from projects.reports.grammars import workflow
from projects.reports.grammars.corpora import corpora
from spacy_headsup.trees import read_treebank
from tests.support import DEMO_TREES, penn_stand_in


@pytest.fixture
def data(tmp_path):
    known = corpora(tmp_path / "data")
    for corpus in known.values():
        for file in chain(corpus.train, *corpus.tests.values()):
            file.parent.mkdir(parents=True, exist_ok=True)
            if file.suffix != ".txt":
                shutil.copy(DEMO_TREES, file)
    lines = [gold.sentence.text for gold in read_treebank(DEMO_TREES).trees]
    for number, name in enumerate(["adv.txt", "00.txt", "00.txt"]):
        folder = known["news"].train[number].parent
        (folder / name).write_text("\n".join(lines[number::3]), newline="\r\n")
        for other in ("SOURCE.txt", "int.txt"):
            (folder / other).write_text("This is no part of the text.")
    return tmp_path / "data"


def test_the_tables_keep_given_trees_and_each_start_apart(data, tmp_path):
    outputs, only = tmp_path / "out", "craft/gold-*,news/random-scalar-*,news/cues-neural-0"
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


def test_the_penn_treebank_gets_the_papers_splits_and_settings(data, tmp_path):
    ptb, outputs, only = penn_stand_in(tmp_path), tmp_path / "out", "ptb/random-*-0"
    asked, induce = [], workflow.grammars.induce

    def briefly(text, recipe, *, dev, **options):
        asked.append(([s.words[1] for s in text], [s.words[1] for s in dev], recipe))
        small = recipe.changed(epochs=1, embedding_size=8, encoder_size=4, preterminals=4)
        return induce(text, small, dev=dev, **options)

    with mock.patch.object(workflow.grammars, "induce", briefly):
        workflow.train(data, outputs, only=only, ptb=ptb)
    workflow.evaluate(data, outputs, only=only, ptb=ptb)

    assert [recipe for *_, recipe in asked] == [
        workflow.grammars.preset("paper", kind) for kind in ("scalar", "neural", "compound")
    ]
    assert asked[0][:2] == ([str(section) for section in range(2, 22)], ["22"])
    [gold] = corpora(data, ptb)["ptb"].gold()["§23"]
    assert gold.sentence.words == ("Section", "23", "is", "here")
    talk = (outputs / "talk.md").read_text("utf-8")
    assert "## Penn Treebank" in talk and "F1 on §23" in talk and "| Compound PCFG |" in talk
