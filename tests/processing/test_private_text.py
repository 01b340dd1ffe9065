"""What is learnt from a private text gives none of it away."""

import pytest
import spacy

from tests.support import SAMPLE_TEXT, headsup, parse_strings

ADDRESS = "zeb.secret@example.org"


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.txt").write_text(f"{SAMPLE_TEXT}\n\nWrite to {ADDRESS} today.", "utf-8")
    (folder / "a.txt").chmod(0o600)
    return folder


@pytest.mark.parametrize("command", ["distil --epochs 1", "fit --method cued"])
def test_a_saved_pipeline_has_no_list_of_its_tokens(command, source, tiny_pipeline, tmp_path):
    output = tmp_path / "out"
    assert (
        headsup(*command.split(), source, "--pipeline", tiny_pipeline, "--output", output).status
        == 0
    )
    assert ADDRESS not in (output / "vocab" / "strings.json").read_text("utf-8")
    assert not output.stat().st_mode & 0o077
    assert parse_strings(spacy.load(output)("Dogs bark."))


@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_a_models_vocabulary_is_as_private_as_its_text(mode, source, tmp_path):
    (source / "a.txt").chmod(mode)
    options = "--kind", "lstm", "--size", 8, "--epochs", 1, "--output", tmp_path / "out"
    assert headsup("lm", "train", source, *options).status == 0
    usual = (tmp_path / "out" / "training.json").stat().st_mode
    assert (tmp_path / "out" / "model.safetensors").stat().st_mode & 0o777 == mode & usual
