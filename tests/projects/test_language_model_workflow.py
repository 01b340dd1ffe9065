import json

import pytest

from spacy_headsup.errors import InputError
from spacy_headsup.trees import read_treebank, to_brackets
from tests.support import DEMO_TREES, workflow_script

GOLD = read_treebank(DEMO_TREES).trees[:12]


@pytest.fixture
def steps(tmp_path):
    found = workflow_script("language_models/workflow")
    for part, own in {"train": GOLD, "dev": GOLD[:2], "test": GOLD[2:4]}.items():
        found["sentence_file"](tmp_path, "craft", part).write(gold.sentence for gold in own)
    found["write_lines"](tmp_path / "trees/craft-gold.mrg", (to_brackets(g.tree) for g in GOLD))
    return found


@pytest.mark.parametrize("step", [1, 5])
def test_a_part_of_the_text_keeps_each_tree_with_its_sentence(steps, tmp_path, step):
    trees = steps["_training_data"](tmp_path, steps["Row"]("craft", "rnng", "gold"), step)
    wanted = [(gold.tree.tokens, gold.tree.inner_spans()) for gold in GOLD[::step]]
    assert [(tree.tokens, tree.inner_spans()) for tree in trees] == wanted


def test_trees_of_other_sentences_are_refused(steps, tmp_path):
    steps["write_lines"](tmp_path / "trees/craft-gold.mrg", [to_brackets(GOLD[0].tree)])
    with pytest.raises(InputError, match="trees of other sentences"):
        steps["train"](tmp_path, only="craft/rnng-gold")


def test_the_rnng_and_the_urnng_go_on_from_one_model(steps, tmp_path, capsys):
    steps["train"](tmp_path, epochs=1, only="craft/*-gold")
    rnng, urnng = (
        json.loads((tmp_path / f"models/craft/{kind}-gold/training.json").read_text())
        for kind in ("rnng", "urnng")
    )
    assert (rnng["kind"], urnng["kind"]) == ("rnng", "urnng")
    assert rnng["init"] == urnng["init"] is not None
    assert "Resuming" not in capsys.readouterr().err
