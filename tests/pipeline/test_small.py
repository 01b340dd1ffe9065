"""The shipped small models, and `distil`."""

import gc
import json
import re
import sys

import pytest
import spacy
from spacy.training import Example

from spacy_headsup import HeadsupWarning
from spacy_headsup.errors import ConfigError, InputError, NotFittedError, TooLittleTextError
from spacy_headsup.evaluation import score_trees
from spacy_headsup.models.networks import SmallModel
from spacy_headsup.models.shipped import SHIPPED, shipped_small
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.training import distilling, spans
from spacy_headsup.trees import GoldTree, is_word
from tests.support import SAMPLE_FILE, SAMPLE_TEXT, assert_whole_trees, headsup, parse_strings

NAME = "headsup_parser"
TEXT = "The old ferry left the harbour before dawn."
THINGS = ["cat", "dog", "ferry", "captain", "storm", "letter", "garden"]
SENTENCES = [f"The {a} saw a {b} near the {c}." for a in THINGS for b in THINGS for c in THINGS]

pytestmark = pytest.mark.filterwarnings("ignore:A new small model needs")


def small(language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe(NAME, config={"method": "small", **config})
    return nlp


def test_english_has_trees_with_labels_and_without():
    sentence = small()(TEXT)[:]
    children = [child.text for child in sentence._.children]
    assert children == ["The old ferry", "left the harbour before dawn", "."]
    assert small(labels=True)(TEXT)[:]._.parse_string == (
        "(S (NP (DT The) (JJ old) (NN ferry)) (VP (VBD left) (NP (DT the) (NN harbour)) "
        "(PP (IN before) (NP (NN dawn)))) (. .))"
    )
    assert sum(file.stat().st_size for file in (SHIPPED / "small").glob("en*")) < 15e6


@pytest.mark.parametrize("text", ["a " * 1500, "it" + " '" * 3000 + " is", "…", "\n\n", "Go"])
def test_long_and_odd_sentences_get_whole_labelled_trees(text):
    assert_whole_trees(small(labels=True)(text))


def test_a_saved_one_has_no_encoder_and_can_still_be_given_labels(tmp_path):
    small().to_disk(tmp_path)
    assert {file.name for file in (tmp_path / NAME).glob("[!.]*")} == {
        "parser.json",
        SmallModel.FILE,
    }
    nlp = spacy.load(tmp_path, config={"components": {NAME: {"labels": True}}})
    assert nlp(TEXT)[:]._.labels == ("S",)
    (tmp_path / NAME / SmallModel.FILE).write_bytes(b"headsup-small")
    with pytest.raises(InputError, match=SmallModel.FILE):
        spacy.load(tmp_path)


def test_what_it_cannot_do_points_to_distil():
    with pytest.raises(NotFittedError, match=r"'de'.*distil"):
        small("de")("Der Hund bellt.")
    nlp = small()
    with pytest.raises(ConfigError, match="distil"):
        nlp.get_pipe(NAME).fit([SAMPLE_TEXT])
    before, doc = parse_strings(nlp(TEXT)), nlp.make_doc(SAMPLE_TEXT)
    nlp.initialize(lambda: [Example(doc, doc)])
    assert parse_strings(nlp(TEXT)) == before


def test_a_new_model_learns_its_teachers_trees(tiny_pipeline, monkeypatch, tmp_path):
    monkeypatch.setattr(distilling, "shipped_small", lambda *_: None)
    nlp = spacy.load(tiny_pipeline, config={"components": {NAME: {"method": "refined"}}})
    with pytest.warns(HeadsupWarning, match="5,000 sentences or more"):
        agreement = nlp.get_pipe(NAME).distil(iter(SENTENCES), epochs=3, progress=False)
    assert agreement["sentence_f1"] > 90 and 5 < agreement["sentences"] < 40
    assert nlp.get_pipe(NAME).method == nlp.config["components"][NAME]["method"] == "small"
    nlp.to_disk(tmp_path)
    assert not (tmp_path / NAME / "encoder").exists()
    assert parse_strings(spacy.load(tmp_path)(SAMPLE_TEXT)) == parse_strings(nlp(SAMPLE_TEXT))
    nlp.get_pipe(NAME).configure(labels=True)
    with pytest.raises(NotFittedError, match="without labels"):
        nlp(TEXT)


def test_labels_and_tags_are_learnt_too(monkeypatch):
    monkeypatch.setattr(distilling, "can_learn", lambda *_: False)
    nlp = small(labels=True)
    agreement = nlp.get_pipe(NAME).distil(SENTENCES, epochs=3, progress=False)
    assert agreement["labelled_f1"] > 90 and agreement["tag_accuracy"] > 95
    assert nlp("The dog saw a cat near the ferry.")[:2]._.labels == ("NP",)


def test_english_starts_from_the_shipped_model_and_leaves_that_alone(load_tiny):
    before, nlp = parse_strings(small()(SAMPLE_TEXT)), load_tiny(method="heads")
    nlp.get_pipe(NAME).distil([SAMPLE_TEXT], progress=False)
    student = nlp.get_pipe(NAME).learned.get(SmallModel)
    assert student.design.words == shipped_small("en", False).design.words
    assert parse_strings(small()(SAMPLE_TEXT)) == before != parse_strings(nlp(SAMPLE_TEXT))


@pytest.mark.parametrize("texts", [[], ["Yes."] * 50, [TEXT] * 50])
def test_too_little_text_leaves_the_parser_as_it_was(load_tiny, texts):
    parser = load_tiny().get_pipe(NAME)
    with pytest.raises(TooLittleTextError):
        parser.distil(texts, progress=False)
    assert parser.method == "cued"


def test_the_command_goes_on_after_a_kill_to_the_same_model(tiny_pipeline, tmp_path, monkeypatch):
    def distil(name):
        options = "--pipeline", tiny_pipeline, "--epochs", 3, "--json"
        return headsup("distil", SAMPLE_FILE, "--output", tmp_path / name, *options)

    whole, calls, agreement = distil("whole"), [], spans.agreement
    teacher, pupil = (spacy.load(folder) for folder in (tiny_pipeline, tmp_path / "whole"))
    held_out = next(teacher(SAMPLE_TEXT).sents).text  # The first sentence is, and here no other.
    ours, theirs = (nlp.get_pipe(NAME).trees(nlp(held_out))[0] for nlp in (pupil, teacher))
    wanted = score_trees([ours], [GoldTree(theirs, (), tuple(map(is_word, theirs.tokens)))])
    assert json.loads(whole.out) == {"sentence_f1": wanted.sentence_f1, "sentences": 1}
    assert re.search(f"with cued.* 1 held-out .*F1 {wanted.sentence_f1:.1f}", whole.err)

    def killed_in_the_second_epoch(*given):
        calls.append(given)
        return sys.exit(9) if len(calls) == 2 else agreement(*given)

    monkeypatch.setattr(spans, "agreement", killed_in_the_second_epoch)
    assert distil("resumed").status == 9 and not (tmp_path / "resumed").exists()
    parse, asked = Parser.parse, []
    monkeypatch.setattr(Parser, "parse", lambda self, s, *a: asked.extend(s) or parse(self, s, *a))
    assert "Resuming" in distil("resumed").err and not asked
    first, second = (tmp_path / name / NAME / SmallModel.FILE for name in ("whole", "resumed"))
    assert first.read_bytes() == second.read_bytes()
    assert {file.name for file in tmp_path.iterdir()} == {"whole", "resumed"}


def test_another_teacher_does_not_take_the_first_ones_trees(load_tiny, tmp_path):
    for method in ("heads", "cued", "cued"):
        parser = load_tiny(method=method).get_pipe(NAME)
        parser.distil([SAMPLE_TEXT], epochs=1, checkpoints=tmp_path, progress=False)
    assert len(list((tmp_path / "store").iterdir())) == 2


def test_the_command_replaces_nothing_that_is_not_ours(tmp_path):
    (notes := tmp_path / "notes.txt").write_text(SAMPLE_TEXT, "utf-8")
    for source in (notes, SAMPLE_FILE):
        assert headsup("distil", source, "--output", tmp_path).status == 1
    assert list(tmp_path.iterdir()) == [notes]


def test_the_command_does_not_save_over_its_teacher(tiny_pipeline):
    result = headsup("distil", SAMPLE_FILE, "--pipeline", tiny_pipeline, "--output", tiny_pipeline)
    assert result.status == 1 and "is the input" in result.err


def test_the_garbage_collector_is_left_as_it_was():
    nlp = small()
    assert nlp(TEXT) and gc.isenabled()
    gc.disable()
    try:
        assert nlp(TEXT) and not gc.isenabled()
    finally:
        gc.enable()


def test_there_are_no_heads_to_view(tmp_path):
    result = headsup("view", SAMPLE_FILE, "--method", "small", "--heads", "-o", tmp_path / "a.html")
    assert result.status == 1 and "no attention heads" in result.err
