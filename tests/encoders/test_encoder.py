import json
from functools import partial

import numpy as np
import pytest
import torch
import transformers

from spacy_headsup.cues.leaks import looks_ahead
from spacy_headsup.encoders import products
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.pieces import MAX_PIECE_WORDS, cut_into_pieces
from spacy_headsup.errors import EncoderError
from spacy_headsup.models.learned import Learned
from spacy_headsup.parsing.attention.method import AttentionMethod
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.training.observations import observe, observe_all_heads
from spacy_headsup.training.ranking import rank_heads
from spacy_headsup.trees import Sentence
from tests.support import save_tiny_encoder

SENTENCES = [
    Sentence.from_tokens(text.split())
    for text in [
        "The unseaworthy ferry , which nobody saw , left before dawn .",
        "She did n't pay 5 % .",
        "Dogs bark",
    ]
]
WORDS = sorted({token.lower() for sentence in SENTENCES for token in sentence.tokens})
LETTERS = sorted(set("".join(WORDS)))
SMALL = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}


def make_bert():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
    tokenizer = transformers.BertTokenizer(vocab={p: i for i, p in enumerate(pieces)})
    return tokenizer, transformers.BertConfig(vocab_size=len(pieces), intermediate_size=16, **SMALL)


def unigram_vocabulary(special):
    return [(piece, -1.0) for piece in [*special, "▁", *LETTERS, "T", "S", "D", "▁ferry"]]


def make_xlm_roberta():
    vocabulary = unigram_vocabulary(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    config = transformers.XLMRobertaConfig(vocab_size=99, intermediate_size=16, **SMALL)
    return transformers.XLMRobertaTokenizer(vocab=vocabulary), config


def make_xlnet():
    vocabulary = unigram_vocabulary(["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>"])
    config = transformers.XLNetConfig(vocab_size=99, d_model=16, n_layer=3, n_head=2, d_inner=16)
    return transformers.XLNetTokenizer(vocab=vocabulary), config


def make_gpt2():
    pieces = ["<|endoftext|>", "Ġ", *LETTERS, "T", "S", "D"]
    tokenizer = transformers.GPT2Tokenizer(vocab={p: i for i, p in enumerate(pieces)}, merges=[])
    return tokenizer, transformers.GPT2Config(vocab_size=99, n_embd=16, n_layer=3, n_head=2)


def make_xlm(folder):
    pieces = ["<s>", "</s>", "<pad>", "<unk>", *LETTERS, *(f"{c}</w>" for c in LETTERS)]
    (folder / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate(pieces)}))
    (folder / "merges.txt").write_text("")
    tokenizer = transformers.XLMTokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
    return tokenizer, transformers.XLMConfig(vocab_size=99, emb_dim=16, n_layers=3, n_heads=2)


@pytest.fixture(scope="module", params=["roberta", "bert", "xlm-roberta", "gpt2", "xlnet", "xlm"])
def encoder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "roberta":
        return Encoder.load(save_tiny_encoder(folder))
    makers = {"bert": make_bert, "xlm-roberta": make_xlm_roberta, "gpt2": make_gpt2}
    makers |= {"xlnet": make_xlnet, "xlm": lambda: make_xlm(folder)}
    tokenizer, config = makers[request.param]()
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.4)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Encoder.load(folder)


def test_batched_reduction_equals_one_sentence_at_a_time(encoder):
    heads, layers = [0, encoder.identity.heads_per_layer + 1], [0, 2]
    tokenised = {
        spelt.piece.index: spelt for batch in encoder.batches(SENTENCES) for spelt in batch
    }
    found = [encoded for batch in encoder.read(SENTENCES, heads, layers) for encoded in batch]
    assert len(found) == len(SENTENCES)
    for encoded in found:
        alone = tokenised[encoded.piece.index]
        with torch.no_grad():
            inputs = encoder.inputs([alone])
            output = encoder.model(**inputs, output_attentions=True, output_hidden_states=True)
        by_token = [row.nonzero()[0].tolist() for row in alone.alignment]
        for token, wordpieces in zip(encoded.piece.sentence.tokens, by_token, strict=True):
            spelled = encoder.tokenizer.decode([alone.ids[at] for at in wordpieces])
            assert token.lower() in spelled.lower().replace(" ", "").replace("#", "")
        words = [by_token[position] for position in encoded.piece.sentence.word_positions]
        for index, head in enumerate([output.attentions[0][0, 0], output.attentions[1][0, 1]]):
            expected = [
                [head[rows][:, columns].sum(1).mean() for columns in words] for rows in words
            ]
            assert encoded.attention[index] == pytest.approx(np.array(expected), abs=1e-5)
        states = torch.stack(
            [output.hidden_states[2][0, wordpieces].mean(0) for wordpieces in by_token]
        )
        assert torch.allclose(encoded.states[:, 1], states, atol=1e-4)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="This torch has no oneDNN.")
def test_onednn_reads_as_plain_products_do_and_leaves_the_model_alone(encoder, monkeypatch):
    kinds, found = list(map(type, encoder.model.modules())), []
    for prefers in False, True:
        monkeypatch.setattr(products, "prefers_onednn", lambda prefers=prefers: prefers)
        fresh = Encoder(encoder.name, encoder.model, encoder.tokenizer)
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            [batch] = fresh.read(SENTENCES[:1], [0, 5], [1, 3])
        used = any(event.name == "aten::mkldnn_linear" for event in profile.events())
        assert used == (prefers and torch.nn.Linear in kinds)
        found.append([batch[0].attention, batch[0].states])
    torch.testing.assert_close(*found)
    assert list(map(type, encoder.model.modules())) == kinds


def test_products_under_autocast_are_torchs_own(monkeypatch):
    monkeypatch.setattr(products, "prefers_onednn", lambda: True)
    inputs, weight = torch.arange(12.0).view(3, 4), torch.arange(8.0).view(2, 4)
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(products.linear(inputs, weight, None), inputs @ weight.T)


def test_every_architecture_ranks_and_parses(encoder):
    sentences = [*SENTENCES, Sentence.from_tokens(["unseaworthy"] * 70)]
    ranking = rank_heads(observe(encoder, sentences, rank=True), encoder.identity)
    assert ranking.scores[0] < ranking.scores[-1]
    trees = Parser(
        candidates=[AttentionMethod],
        language="en",
        learned=Learned(ranking),
        encoder_giving=lambda _: encoder,
    ).parse(sentences)
    assert [len(tree.nodes) for tree in trees] == [len(s.words) - 1 for s in sentences]


def test_links_are_the_linking_heads_mean(encoder):
    linking = encoder.identity.linking_heads
    attention = next(encoder.read(SENTENCES[:1], linking, ()))[0].attention
    [seen] = observe(encoder, SENTENCES[:1])
    assert seen.links == pytest.approx(attention.mean(axis=0), abs=1e-6)
    assert looks_ahead(seen.links) == (encoder.identity.model_type != "gpt2")


def test_the_encoder_stops_after_the_last_layer_that_is_read(tiny_encoder):
    encoder, calls = Encoder.load(tiny_encoder), []
    list(encoder.read(SENTENCES, (), [2]))
    for number, layer in enumerate(encoder.model.encoder.layer):
        layer.output.dense.register_forward_hook(lambda *_, number=number: calls.append(number))
    list(encoder.read(SENTENCES, (), [2]))
    assert set(calls) == {0, 1}
    assert len(encoder.model.encoder.layer) == 3


def test_long_sentences_are_cut_at_their_strongest_punctuation():
    tokens = ["a"] * 45 + [";"] + ["b"] * 8 + [","] + ["c"] * 50
    assert [piece.start for piece in cut_into_pieces([Sentence.from_tokens(tokens)])] == [0, 46]
    assert len(cut_into_pieces([Sentence.from_tokens(["a"] * 100)])) == 1
    pieces = cut_into_pieces([Sentence.from_tokens(["a"] * 1000)])
    assert sum(len(piece.sentence) for piece in pieces) == 1000
    assert max(len(piece.sentence) for piece in pieces) <= MAX_PIECE_WORDS


def test_the_store_gives_back_what_it_saved_without_the_encoder(tiny_encoder, tmp_path):
    encoder, sentences = Encoder.load(tiny_encoder), [*SENTENCES, Sentence.from_tokens(["a"] * 130)]
    observed = partial(observe_all_heads, encoder, sentences, layers=[1, 2], rank=True)
    made, _ = observed(), observed(store=tmp_path)
    encoder.read = None
    loaded = observed(store=tmp_path)
    assert len(loaded) > len(sentences)
    for first, second in zip(made, loaded, strict=True):
        assert first.piece == second.piece
        assert torch.equal(first.encoded.states, second.encoded.states)
        for name, array in vars(first.charts).items():
            assert np.array_equal(array, getattr(second.charts, name))


def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(EncoderError, match="Cannot load the encoder"):
        Encoder.load(tmp_path)


@pytest.mark.parametrize("opener", ["and", "in"])
def test_a_long_sentence_without_punctuation_is_cut_before_a_phrase(opener):
    tokens = f"{opener} the older women offered bread ".split() * 17
    _, second = cut_into_pieces([Sentence.from_tokens(tokens)])
    assert second.sentence.tokens[0] == opener
