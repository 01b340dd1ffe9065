"""With a GPU that only seems to be there, any use of it fails."""

import pytest
import spacy
import torch

from spacy_headsup import grammars, language_models
from tests.grammar_support import sentence, small_recipe
from tests.language_models.support import tiny_recipe

TEXT = [sentence("ada saw bo")] * 4


@pytest.fixture(autouse=True)
def seeming_gpus(monkeypatch):
    spacy.require_cpu()
    monkeypatch.setattr("spacy_headsup.encoders.any_gpu.is_allowed", False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)
    monkeypatch.setattr(torch.cuda, "get_rng_state", pytest.fail)


def test_a_grammar_stays_on_spacys_device(tmp_path):
    grammars.induce(TEXT, small_recipe()).save(tmp_path)
    assert not next(grammars.Grammar.load(tmp_path).network.parameters()).is_cuda


def test_a_language_model_stays_on_spacys_device(tmp_path):
    language_models.fit(TEXT, tiny_recipe("lstm")).save(tmp_path)
    assert not next(language_models.LanguageModel.load(tmp_path).network.parameters()).is_cuda
