import json
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import spacy

from spacy_headsup.cues.direction import Direction, told_by_endings
from spacy_headsup.cues.scores import cue_scores
from spacy_headsup.errors import ConfigError
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.models.cues import Cues
from spacy_headsup.trees import Sentence
from tests.support import SAMPLE_FILE, SAMPLE_TEXT, headsup, parse_strings

NOUNS = [f"{first}{last}" for first in "bcdfg" for last in ("an", "el", "ik", "om")]
VERB_FINAL = [Sentence.from_tokens(["bu", a, b, f"{a}{b}dim", "."]) for a in NOUNS for b in NOUNS]


def test_an_ending_is_judged_by_the_other_tokens_that_have_it():
    rate = 1 / 2
    gain = math.log((1 + 5 * rate) / (1 + 5) / rate)
    words, marked = {"sang": 1, "rang": 1, "the": 2}, Counter(["sang", "rang"])
    assert told_by_endings(words, marked) == pytest.approx(4 * gain / 2)
    assert told_by_endings({"ab": 1, "cd": 1}, Counter(["ab"])) == pytest.approx(0)


@pytest.mark.parametrize("text", [[], [Sentence.from_tokens(["..."])], VERB_FINAL[:1]])
def test_too_little_text_leaves_it_unsure(text):
    assert Cues.count(text).direction is Direction.mixed


@pytest.mark.parametrize("size", [100, 340])
def test_it_is_right_on_every_dependency_treebank(shared_data, size):
    found = {}
    for file in (shared_data / "ud").glob("*-test.conllu"):
        trees = zip(range(size), read_conllu(file), strict=False)
        found[file.name[:2]] = Cues.count(tree.sentence for _, tree in trees).direction
    wanted = dict.fromkeys(found, Direction.initial) | {"zh": Direction.mixed}
    assert found == wanted | dict.fromkeys(["hi", "ja", "ko", "tr"], Direction.final)


def test_mixed_has_the_mean_of_both_directions_scores():
    counts = Cues.count(VERB_FINAL)
    initial, final, mixed = (
        cue_scores(VERB_FINAL[1], replace(counts, direction=direction)) for direction in Direction
    )
    assert not np.allclose(initial, final)
    np.testing.assert_allclose(mixed, (initial + final) / 2)


@pytest.mark.parametrize("direction", Direction)
def test_it_survives_a_file(tmp_path, direction):
    replace(Cues.count(VERB_FINAL), direction=direction).save(tmp_path / "cues.json")
    assert Cues.load(tmp_path / "cues.json").direction is direction


@pytest.mark.parametrize(("row", "wanted"), [("9 0 5", "head-initial"), ("9 5 0", "head-final")])
def test_version_1_keeps_the_direction_of_its_day(tmp_path, row, wanted):
    record = {"format": "headsup-cues", "version": 1, "made_from": ""}
    (file := tmp_path / "cues.json").write_text(
        json.dumps(record | {"total_before_after": {"a": row}})
    )
    assert Cues.load(file).direction == wanted


def test_the_setting_overrules_the_text(load_tiny):
    usual, initial, final = (
        parse_strings(load_tiny(direction=direction)(SAMPLE_TEXT))
        for direction in ("auto", "head-initial", "head-final")
    )
    assert usual == initial != final
    with pytest.raises(ConfigError, match="head-initial, head-final, mixed, not 'left'"):
        load_tiny(direction="left")


def test_fit_says_what_it_chose_and_the_flag_changes_what_is_learnt(tiny_encoder, tmp_path):
    def fitted(name, *more):
        options = "--encoder", tiny_encoder, "--effort", "quick", "--output", tmp_path / name
        said = headsup("fit", SAMPLE_FILE, *options, *more).err
        return said, parse_strings(spacy.load(tmp_path / name)(SAMPLE_TEXT))

    said, usual = fitted("usual")
    assert "Direction: head-initial, by the text" in said
    said, final = fitted("final", "--direction", "head-final")
    assert "Direction: head-final, as you set it. The text looks head-initial" in said
    assert final != usual


@pytest.mark.filterwarnings("ignore:The text has only")
def test_fit_says_when_it_is_unsure(tiny_encoder, capsys):
    config = {"encoder": tiny_encoder, "method": "cued"}
    spacy.blank("xx").add_pipe("headsup_parser", config=config).fit(["a b", "c d", "e f"])
    assert "Direction: mixed, as the test is unsure" in capsys.readouterr().err
