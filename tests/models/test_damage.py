"""A pipeline or encoder with a missing or damaged file says which."""

import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import spacy
import torch

from spacy_headsup import HeadsupError, grammars, language_models
from spacy_headsup.io.checksums import checksums_of
from spacy_headsup.models import shipped
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.files import metadata_of
from spacy_headsup.models.soundness import as_floats
from tests.grammar_support import known_grammar
from tests.support import ROOT, headsup

FILES = [
    *("config.cfg", "meta.json", "tokenizer", "vocab/strings.json"),
    *(f"headsup_parser/{name}" for name in ("parser.json", "ranking.json", "cues.json")),
    "headsup_parser/scorer.safetensors",
    *(
        f"headsup_parser/encoder/{name}"
        for name in ("model.safetensors", "tokenizer.json", "config.json")
    ),
]


@pytest.mark.parametrize("share", [0, 0.1])
@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_is_named(tiny_pipeline, tmp_path, name, share):
    file = shutil.copytree(tiny_pipeline, tmp_path / "copy") / name
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    result = headsup("parse", "-", "--pipeline", tmp_path / "copy", stdin=b"Dogs bark.")
    assert result.status == 1 and str(file) in result.err


def zero_half(file):
    data = file.read_bytes()
    file.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


def put_nan(file):
    with safetensors.safe_open(file, "pt") as stored:
        metadata = stored.metadata()
    weights = safetensors.torch.load(file.read_bytes())
    name = max(
        n for n, array in weights.items() if array.is_floating_point() and array.itemsize > 1
    )
    weights[name].view(-1)[0] = float("nan")
    file.write_bytes(safetensors.torch.save(weights, metadata))


def delete(file):
    file.unlink()


def copy_of_release(name, folder):
    return shutil.copytree(ROOT / "tests" / "releases" / name, folder / "copy")


@pytest.mark.parametrize("damage", [delete, zero_half, put_nan])
@pytest.mark.parametrize("name", ["scorer.safetensors", "encoder/model.safetensors"])
def test_damaged_weights_are_named(tiny_pipeline, tmp_path, name, damage):
    damage(file := shutil.copytree(tiny_pipeline, tmp_path / "copy") / "headsup_parser" / name)
    with pytest.raises(HeadsupError, match=file.name):
        spacy.load(tmp_path / "copy")


@pytest.mark.parametrize("damage", [zero_half, put_nan])
@pytest.mark.parametrize(
    ("release", "name", "load"),
    [
        ("v1/pipeline", "headsup_parser/scorer.safetensors", spacy.load),
        ("v1/pipeline", "headsup_parser/encoder/model.safetensors", spacy.load),
        ("v2/taught", "headsup_parser/labeller.safetensors", spacy.load),
        ("v2/small", "headsup_parser/small.safetensors", spacy.load),
        ("v2/grammar", "grammar.safetensors", grammars.Grammar.load),
        ("v2/lm", "model.safetensors", language_models.LanguageModel.load),
    ],
)
def test_damage_is_found_in_weights_with_no_checksum(tmp_path, release, name, load, damage):
    damage(file := (folder := copy_of_release(release, tmp_path)) / name)
    with pytest.raises(HeadsupError, match=file.name):
        load(folder)


def test_one_changed_bit_in_a_grammar_is_found(tmp_path):
    known_grammar().save(tmp_path)
    data = bytearray((file := tmp_path / "grammar.safetensors").read_bytes())
    data[8 + int.from_bytes(data[:8], "little")] ^= 1
    file.write_bytes(data)
    with pytest.raises(HeadsupError, match=file.name):
        grammars.Grammar.load(tmp_path)


@pytest.mark.parametrize("version", [1, 2])
def test_the_shipped_model_does_not_stand_in_for_a_lost_one(tmp_path, version):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small"})
    nlp.to_disk(tmp_path)
    if version == 1:
        record = {"format": "headsup-parser", "version": 1, "encoder": None}
        (tmp_path / "headsup_parser" / "parser.json").write_text(json.dumps(record))
    assert spacy.load(tmp_path)("Dogs bark.").spans["constituents"]
    (tmp_path / "headsup_parser" / "small.safetensors").unlink()
    with pytest.raises(HeadsupError, match=r"small\.safetensors: the file is missing"):
        spacy.load(tmp_path)


def test_a_shipped_file_that_is_lost_is_named(tmp_path, monkeypatch):
    shutil.copy(shipped.SHIPPED / "checksums.json", tmp_path)
    monkeypatch.setattr(shipped, "SHIPPED", tmp_path)
    with pytest.raises(HeadsupError, match=r"cues\.json.*Install"):
        shipped.shipped.__wrapped__(Cues, "en")


def test_the_shipped_checksums_are_of_all_shipped_parts():
    files = checksums_of(shipped.SHIPPED).items()
    others = ".txt", "SOURCES.md", "checksums.json"
    parts = {name: digest for name, digest in files if not name.endswith(others)}
    assert shipped.shipped_checksums() == parts


def with_one_field_mistyped(record):
    yield {**record, "version": str(record["version"])}
    for key, value in record.items():
        if value is not None and key != "calibration":
            yield {**record, key: None}
        if key == "encoder" and isinstance(value, dict):
            yield from ({**record, key: {**value, inner: None}} for inner in value)


@pytest.mark.parametrize(
    ("release", "name"),
    [
        *(("v1/pipeline", name) for name in ("parser.json", "ranking.json", "cues.json")),
        ("v1/pipeline", "scorer.safetensors"),
        ("v2/taught", "labeller.safetensors"),
        ("v2/small", "small.safetensors"),
    ],
)
def test_a_mistyped_field_is_named(tmp_path, release, name):
    file = copy_of_release(release, tmp_path) / "headsup_parser" / name
    parser, data = spacy.blank("xx").add_pipe("headsup_parser"), file.read_bytes()
    if file.suffix == ".json":
        wrong = [
            json.dumps(record).encode() for record in with_one_field_mistyped(json.loads(data))
        ]
    else:
        with safetensors.safe_open(file, "pt") as stored:
            records = with_one_field_mistyped(json.loads(stored.metadata()["headsup"]))
        weights = safetensors.torch.load(data)
        wrong = [safetensors.torch.save(weights, {"headsup": json.dumps(r)}) for r in records]
    for content in wrong:
        file.write_bytes(content)
        with pytest.raises(HeadsupError, match=name):
            parser.from_disk(file.parent)


def fit_on(folder):
    spacy.blank("en").add_pipe("headsup_parser", config={"encoder": str(folder)}).fit(["A b."])


def test_an_encoder_without_its_tokenizer_is_refused(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "copy", ignore=shutil.ignore_patterns("tok*"))
    with pytest.raises(HeadsupError, match="tokenizer"):
        fit_on(folder)


def test_an_encoder_without_some_weights_is_refused(tiny_encoder, tmp_path):
    file = shutil.copytree(tiny_encoder, tmp_path / "copy") / "model.safetensors"
    weights = safetensors.torch.load(file.read_bytes())
    safetensors.torch.save_file({k: v for k, v in weights.items() if ".layer.2." not in k}, file)
    with pytest.raises(HeadsupError, match=r"lacks \d+ weights"):
        fit_on(file.parent)


@pytest.mark.parametrize(
    ("release", "name", "change"),
    [
        ("v2/small", "small.safetensors", {"common": 1}),
        ("v2/small", "small.safetensors", {"layers": 9}),
        ("v2/taught", "labeller.safetensors", {"span_size": 3}),
    ],
)
def test_weights_that_do_not_fit_their_record_are_named(tmp_path, release, name, change):
    file = (folder := copy_of_release(release, tmp_path)) / "headsup_parser" / name
    metadata = {
        "headsup": json.dumps(json.loads(metadata_of(file.read_bytes())["headsup"]) | change)
    }
    file.write_bytes(safetensors.torch.save(safetensors.torch.load(file.read_bytes()), metadata))
    with pytest.raises(HeadsupError, match=name):
        spacy.load(folder)("Dogs bark.")


def test_floats_of_eight_bits_are_read_as_torch_reads_them():
    codes = torch.arange(256, dtype=torch.uint8)
    np.testing.assert_array_equal(as_floats(codes.numpy()), codes.view(torch.float8_e4m3fn).float())
