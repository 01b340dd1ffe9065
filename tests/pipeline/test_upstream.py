import pytest
import spacy
import torch
from spacy.tokens import DocBin

from spacy_headsup import HeadsupError, HeadsupWarning
from spacy_headsup.errors import ConfigError
from tests.support import (
    METHODS,
    SAMPLE_TEXT,
    assert_whole_trees,
    parse_strings,
    save_tiny_encoder,
    shared_records,
)

SENTENCES = {"@span_getters": "spacy-headsup.sentences.v1"}
STRIDED = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 24, "stride": 18}
BOTH = {"output_attentions": True, "output_hidden_states": True}


@pytest.fixture
def beside(tiny_encoder, tiny_pipeline):
    def build(get_spans=SENTENCES, outputs=BOTH, fitted=True, **config):
        nlp = spacy.blank("en")
        model = {"name": tiny_encoder, "get_spans": get_spans, "transformer_config": outputs}
        nlp.add_pipe("transformer", config={"model": model})
        parser = nlp.add_pipe("headsup_parser", config=config)
        nlp.initialize()
        if fitted:
            parser.from_disk(f"{tiny_pipeline}/headsup_parser", exclude=["encoder"])
        return nlp

    return build


@pytest.fixture
def forward_passes():
    """Counts the passes of every encoder, by its first layer's embeddings."""
    passes = []

    def count(module, inputs, output):
        if type(module).__name__ == "RobertaEmbeddings":
            passes.append(len(output))

    with torch.nn.modules.module.register_module_forward_hook(count):
        yield passes


@pytest.mark.parametrize("method", METHODS)
def test_one_forward_pass_gives_our_own_encoders_trees(beside, load_tiny, forward_passes, method):
    nlp, text = beside(method=method), f" \n{SAMPLE_TEXT}"
    forward_passes.clear()
    doc = nlp(text)
    assert len(forward_passes) == 1
    assert parse_strings(doc) == parse_strings(load_tiny(method=method)(text))


@pytest.mark.parametrize("get_spans", [SENTENCES, STRIDED], ids=["sentences", "strided"])
@pytest.mark.parametrize("method", ["cued", "refined"])
def test_every_sentence_gets_a_whole_tree(beside, shared_data, forward_passes, get_spans, method):
    records = [record for case in shared_records("texts.jsonl") for record in case.values]
    nlp = beside(get_spans, method=method)
    docs = [nlp.make_doc(r["text"] * r["repeat"]) for r in records] + [nlp.make_doc(SAMPLE_TEXT)]
    docs = list(nlp.get_pipe("transformer").pipe(docs))
    forward_passes.clear()
    for doc in nlp.get_pipe("headsup_parser").pipe(docs):
        assert_whole_trees(doc)
    assert sum(forward_passes) <= 8  # Only sentences that a window has cut off are read again.


def test_attention_is_dropped_unless_it_is_asked_for(beside):
    doc = beside()(SAMPLE_TEXT)
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    [saved] = DocBin(store_user_data=True).from_bytes(data).get_docs(doc.vocab)
    assert "attentions" not in saved._.trf_data.model_output
    assert {"last_hidden_state", "hidden_states"} <= set(saved._.trf_data.model_output)
    assert parse_strings(saved) == parse_strings(doc)
    assert "attentions" in beside(keep_attention=True)(SAMPLE_TEXT)._.trf_data.model_output


def test_without_attention_upstream_we_run_our_own_encoder(beside, tiny_encoder, load_tiny):
    doc = beside(outputs={}, encoder=tiny_encoder, method="cued")(SAMPLE_TEXT)
    assert parse_strings(doc) == parse_strings(load_tiny()(SAMPLE_TEXT))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"upstream": "transformer"}, "output_attentions = true"),
        ({"upstream": "transformer", "method": "refined"}, "output_hidden_states = true"),
        ({"upstream": "missing"}, "no spacy-transformers component"),
    ],
)
def test_a_named_upstream_must_serve(beside, config, message):
    with pytest.raises(ConfigError, match=message):
        beside(outputs={}, **config)


def test_a_disabled_upstream_is_run_by_us_without_dropout(beside):
    nlp = beside(method="heads")
    assert parse_strings(nlp(SAMPLE_TEXT, disable=["transformer"])) == parse_strings(
        nlp(SAMPLE_TEXT)
    )


@pytest.mark.filterwarnings("ignore::spacy_headsup.HeadsupWarning")
@pytest.mark.parametrize(
    ("method", "output"), [("heads", "output_attentions"), ("refined", "output_hidden_states")]
)
def test_fitting_and_saving_use_the_upstream_model(beside, tmp_path, method, output):
    nlp = beside(outputs={output: True}, fitted=False, method=method)
    nlp.get_pipe("headsup_parser").fit([SAMPLE_TEXT])
    nlp.to_disk(tmp_path)
    assert not (tmp_path / "headsup_parser" / "encoder").exists()
    assert parse_strings(spacy.load(tmp_path)(SAMPLE_TEXT)) == parse_strings(nlp(SAMPLE_TEXT))


def test_a_sentence_that_the_window_cut_off_gets_its_usual_tree(beside, load_tiny):
    last = "The old ferry left the harbour before dawn."
    doc = beside({**STRIDED, "window": 128, "stride": 96})(f"It was {'GATTACA' * 200}. {last}")
    assert parse_strings(doc)[1:] == parse_strings(load_tiny(method="refined")(last))


@pytest.mark.parametrize("config", [{}, {"upstream": "transformer"}])
def test_a_parser_taken_without_its_transformer_brings_and_saves_it(beside, tmp_path, config):
    old, new = beside(**config), spacy.blank("en")
    wanted = parse_strings(old(SAMPLE_TEXT))
    new.add_pipe("headsup_parser", source=old)
    assert parse_strings(new(SAMPLE_TEXT)) == parse_strings(old(SAMPLE_TEXT)) == wanted
    new.to_disk(tmp_path)
    assert parse_strings(spacy.load(tmp_path)(SAMPLE_TEXT)) == wanted


def test_a_parser_taken_with_its_transformer_still_shares_it(beside, forward_passes, tmp_path):
    old, new = beside(), spacy.blank("en")
    for name in old.pipe_names:
        new.add_pipe(name, source=old)
    forward_passes.clear()
    assert_whole_trees(new(SAMPLE_TEXT))
    new.to_disk(tmp_path)
    assert len(forward_passes) == 1 and not (tmp_path / "headsup_parser" / "encoder").exists()


def test_a_taken_parser_does_not_read_another_models_output_as_its_own(beside, tmp_path):
    old, new = beside(), spacy.blank("en")
    other = save_tiny_encoder(tmp_path, layers=2)
    new.add_pipe("transformer", config={"model": {"name": other, "transformer_config": BOTH}})
    new.initialize()
    new.add_pipe("headsup_parser", source=old)
    with pytest.raises(HeadsupError, match="was made for"):
        new(SAMPLE_TEXT)
    assert_whole_trees(old(SAMPLE_TEXT))


@pytest.mark.filterwarnings("error::spacy_headsup.HeadsupWarning")
def test_a_taken_parser_has_each_pipelines_language(tiny_encoder, tiny_pipeline):
    english, german = spacy.blank("en"), spacy.blank("de")
    parser = english.add_pipe("headsup_parser", config={"encoder": tiny_encoder})
    parser.ranking = f"{tiny_pipeline}/headsup_parser/ranking.json"
    german.add_pipe("headsup_parser", source=english)
    with pytest.warns(HeadsupWarning, match="No cues"):
        german("Der Hund bellt.")
    assert_whole_trees(english("The dog barks."))


@pytest.mark.parametrize(
    ("outputs", "config", "method"),
    [
        (BOTH, {}, "refined"),
        (BOTH, {"keep_attention": True}, "cued"),
        ({"output_hidden_states": True}, {"upstream": "transformer"}, "refined"),
        ({"output_attentions": True}, {}, "cued"),
        ({"output_attentions": True}, {"upstream": "transformer"}, "cued"),
    ],
)
def test_auto_reads_what_the_transformer_gives(beside, forward_passes, outputs, config, method):
    nlp = beside(outputs=outputs, **config)
    forward_passes.clear()
    assert_whole_trees(nlp(SAMPLE_TEXT))
    assert (nlp.get_pipe("headsup_parser").method, len(forward_passes)) == (method, 1)
