"""Each shipped model has a floor on F1, a point or so below what it has on the same sample."""

from functools import cache

import pytest

from spacy_headsup.evaluation import score_trees
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.models.shipped import shipped_checksums
from spacy_headsup.processing.loading import load_pipeline
from spacy_headsup.runs import ParserOptions
from spacy_headsup.trees import Treebank, read_treebank
from spacy_headsup.trees.ud_phrases import labelled_phrases
from tests.support import slow

MASC, GERMAN = "en_masc/test.mrg", "ud/de_gsd-ud-test.conllu"
# The shipped file, the parser that uses it, the treebank, how many of its sentences, and the floor.
FLOORS = [
    ("small/en.safetensors", {"method": "small"}, MASC, 1000, 75.8),
    ("small/en-labels.safetensors", {"method": "small", "labels": True}, MASC, 1000, 88.2),
    ("en/cues.json", {"method": "cued"}, MASC, 80, 67),
    ("en/roberta-base.safetensors", {}, MASC, 80, 73),
    ("labels/en-roberta-base.safetensors", {"labels": True}, MASC, 80, 91.4),
    ("xx/xlm-roberta-base.safetensors", {"lang": "xx"}, "ud/ko_kaist-ud-test.conllu", 50, 58),
    ("xx/xlm-roberta-base.safetensors", {"lang": "xx"}, "ud/ga_idt-ud-test.conllu", 40, 62),
    ("labels/xx-xlm-roberta-base.safetensors", {"lang": "de", "labels": True}, GERMAN, 50, 85),
    (
        "small/xx-labels.safetensors",
        {"lang": "de", "method": "small", "labels": True},
        GERMAN,
        500,
        80,
    ),
    *(
        (
            f"rankings/{name.split('/')[1]}.json",
            {"method": "heads", "encoder": name},
            MASC,
            40,
            floor,
        )
        for name, floor in {
            "FacebookAI/roberta-base": 44,
            "FacebookAI/xlm-roberta-base": 48,
            "google-bert/bert-base-cased": 36,
            "google-bert/bert-base-multilingual-cased": 41,
        }.items()
    ),
]


@cache
def treebank(path):
    if path.suffix == ".conllu":
        return Treebank(tuple(filter(None, map(labelled_phrases, read_conllu(path)))), None)
    return read_treebank(path)


def test_every_shipped_model_has_a_floor():
    # That of the sentence splitter is in tests/sentences.
    elsewhere = "sentences.safetensors", "word-cuts.safetensors"
    assert {*elsewhere, *(row[0] for row in FLOORS)} == set(shipped_checksums())


@pytest.mark.downloads
@pytest.mark.parametrize(
    ("model", "options", "file", "size", "floor"),
    [slow(*row) if row[0].startswith("rankings/bert") else row for row in FLOORS],
    ids=[row[0] for row in FLOORS],
)
def test_a_shipped_model_keeps_its_accuracy(shared_data, model, options, file, size, floor):
    gold = treebank(shared_data / file).scorable(max_words=30, sample=size)
    parser = load_pipeline(ParserOptions(**options))[1].core()
    trees = parser.parse([truth.sentence for truth in gold])
    f1 = (
        LabelledScores.of(trees, gold).f1 if parser.labels else score_trees(trees, gold).sentence_f1
    )
    assert f1 > floor
