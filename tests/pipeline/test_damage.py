"""A pipeline or encoder with a missing or damaged file says which."""

import shutil

import pytest
import safetensors.torch
import spacy

from spacy_headsup import HeadsupError
from tests.support import headsup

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
