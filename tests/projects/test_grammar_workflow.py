import json
import shutil

from projects.grammars import workflow
from tests.support import DEMO_TREES


def test_the_tables_keep_given_trees_and_each_start_apart(tmp_path):
    data, outputs = tmp_path / "data", tmp_path / "out"
    names = "en_craft/train.mrg", "en_craft/dev.mrg", "ja_keyaki/diet.psd", "ja_keyaki/tanaka.psd"
    for name in names:
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(DEMO_TREES, data / name)
    only = "en/gold-*,en/random-*,en/cues-scalar-*"
    workflow.parse(data, outputs, only="en-gold")
    workflow.train(data, outputs, only=only)
    workflow.evaluate(data, outputs, only=only)

    gold, random, cues = json.loads((outputs / "grammars.json").read_text())["runs"]
    assert (gold["shapes_f1"], random["shapes_f1"]) == (100, None)
    assert cues["shapes_f1"] > cues["baselines"]["random"]
    talk, table_4 = ((outputs / name).read_text("utf-8") for name in ("talk.md", "table4.md"))
    assert f"| `cues` | {cues['shapes_f1']:.1f} | {cues['sentence_f1']:.1f} |" in talk
    assert f"| `random` |  | {random['sentence_f1']:.1f} |" in talk
    assert "| Gold | 100.0 |" in table_4 and "Gold" not in talk and "cues" not in table_4
