"""The encoder in 8 bits, against the same encoder in 32."""

import pytest
import torch

from spacy_headsup import HeadsupWarning
from spacy_headsup.encoders import int8
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.trees import Sentence
from tests.support import SAMPLE_TEXT, save_tiny_encoder

SENTENCES = [Sentence.from_tokens(text.split()) for text in ("The old ferry left .", "Go", "a b")]


def read(encoder, heads=(), layers=(1,)):
    pieces = [encoded for batch in encoder.read(SENTENCES, heads, layers) for encoded in batch]
    if heads:
        return torch.cat([torch.from_numpy(encoded.attention).flatten() for encoded in pieces])
    return torch.cat([encoded.states.flatten() for encoded in pieces])


def assert_close(rough, exact):
    assert 0 < (rough - exact).abs().mean() < 0.1 * exact.abs().mean()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    return tmp_path / "spacy-headsup" / "int8"


@pytest.fixture
def exports(tiny_encoder, monkeypatch):
    """Count the exports. Each gives the first one's graph, which saves time."""
    made, export = [], int8._exported
    monkeypatch.setattr(
        int8,
        "_exported",
        lambda *given: made.append(made[0] if made else export(*given)) or made[0],
    )
    return made


def test_states_and_attention_are_close_and_the_model_is_left_as_it_was(tiny_encoder):
    exact, rough = Encoder.load(tiny_encoder), Encoder.load(tiny_encoder, int8=True)
    assert_close(read(rough, [0, 9]), read(exact, [0, 9]))
    assert_close(read(rough, layers=[1, 3]), read(exact, layers=[1, 3]))
    rough.int8 = False
    assert torch.equal(read(rough, layers=[1, 3]), read(exact, layers=[1, 3]))
    assert rough.identity == exact.identity


# Each layer takes seconds to export, and the test above has exported this RoBERTa.
@pytest.mark.parametrize(("model_type", "depth"), [("roberta", 3), ("gpt2", 1)])
def test_a_sentence_has_the_same_states_alone_and_in_a_batch(tmp_path, model_type, depth):
    folder = save_tiny_encoder(tmp_path, layers=depth, model_type=model_type)
    encoder = Encoder.load(folder, int8=True)
    words = SAMPLE_TEXT.split()
    sentences = [Sentence.from_tokens(words[at : at + 3]) for at in range(40)]
    batches = list(encoder.read(sentences, (), [depth]))
    assert max(map(len, batches)) > 2
    for encoded in (encoded for batch in batches for encoded in batch):
        [[alone]] = encoder.read([encoded.piece.sentence], (), [depth])
        assert torch.equal(alone.states, encoded.states)
    assert_close(read(encoder, layers=[depth]), read(Encoder.load(tmp_path), layers=[depth]))


def test_it_is_exported_once_and_again_only_if_damaged_or_changed(
    tiny_encoder, cache, exports, capsys
):
    def states():
        return read(Encoder.load(tiny_encoder, int8=True))

    first = states()
    assert "Exporting" in capsys.readouterr().err
    assert torch.equal(states(), first) and len(exports) == 1 and not capsys.readouterr().err

    [file] = cache.iterdir()
    content = bytearray(file.read_bytes())
    content[-len(content) // 2] ^= 1
    file.write_bytes(content)
    assert torch.equal(states(), first) and len(exports) == 2

    tuned = Encoder.load(tiny_encoder, int8=True)
    tuned.model.encoder.layer[0].output.dense.weight.data[5, 7] += 1
    read(tuned)
    assert len(exports) == 3 and len(list(cache.iterdir())) == 2

    cache.rename(cache.with_name("old"))
    cache.touch()
    with pytest.warns(HeadsupWarning, match="must export again"):
        assert torch.equal(states(), first)


def test_a_model_that_cannot_be_exported_warns_and_runs_in_32_bits(
    tiny_encoder, cache, monkeypatch
):
    monkeypatch.setattr(int8, "_exported", lambda *_: b"not a graph")
    with pytest.warns(HeadsupWarning, match="runs in 32"):
        states = read(Encoder.load(tiny_encoder, int8=True))
    assert torch.allclose(states, read(Encoder.load(tiny_encoder)), atol=1e-4)
