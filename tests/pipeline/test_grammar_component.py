import pickle
import shutil

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_headsup.errors import ConfigError, InputError, NotFittedError, NotParsedError
from spacy_headsup.pipeline.grammar.factory import GRAMMAR_FACTORY
from tests.grammar_support import known_grammar
from tests.support import assert_whole_trees, parse_strings, shared_records

TEXT = "Ada saw the dog. Bo!\n\n"
PARSES = [
    "(NT-0 (T-4 Ada) (NT-2 (T-2 saw) (NT-1 (T-0 the) (T-1 dog))) (XX .))",
    "(X (T-4 Bo) (XX !))",
]


@pytest.fixture
def folder(tmp_path):
    known_grammar().save(tmp_path / "grammar")
    return str(tmp_path / "grammar")


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe(GRAMMAR_FACTORY, config=config)
    return nlp


@pytest.mark.parametrize("decoding", ["minimum-risk", "viterbi"])
def test_it_parses_into_the_same_spans_and_extensions(folder, decoding):
    nlp = pipeline(grammar=folder, decoding=decoding)
    doc, empty = nlp.pipe([TEXT, ""])
    assert parse_strings(doc) == PARSES
    assert (doc[2:4]._.labels, doc[2]._.parent.text) == (("NT-1",), "the dog")
    assert len(empty.spans["constituents"]) == 0
    (restored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert parse_strings(restored) == PARSES


@pytest.mark.parametrize("record", shared_records("texts.jsonl"))
def test_awkward_texts_get_whole_trees(record, folder):
    assert_whole_trees(pipeline(grammar=folder)((record["text"] * record["repeat"])[:2000]))


def test_it_labels_the_parsers_trees_and_keeps_their_brackets(load_tiny, folder):
    nlp = load_tiny()
    before = nlp(TEXT)
    nlp.add_pipe(GRAMMAR_FACTORY, config={"grammar": folder, "mode": "label"})
    old, new = (next(doc.sents) for doc in (before, nlp(TEXT)))
    assert [(s.text, s._.confidence) for s in new._.constituents] == [
        (s.text, s._.confidence) for s in old._.constituents
    ]
    assert all(s._.labels[0].startswith("NT-") for s in new._.constituents if len(s) > 1)
    assert [tag[:2] for _, tag in new._.tree.pos()] == ["T-"] * 4 + ["XX"]


def test_a_saved_pipeline_needs_the_folder_no_more(folder, tmp_path):
    nlp = pipeline(grammar=folder)
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    component = pickle.loads(pickle.dumps(nlp.get_pipe(GRAMMAR_FACTORY)))
    assert component.name == GRAMMAR_FACTORY
    assert parse_strings(component(nlp.make_doc(TEXT))) == PARSES
    for loaded in (spacy.load(tmp_path / "saved"), pipeline().from_bytes(nlp.to_bytes())):
        assert parse_strings(loaded(TEXT)) == PARSES


def test_spacy_can_score_it(folder):
    nlp = pipeline(grammar=folder)
    nlp.initialize()
    assert nlp.evaluate([Example(nlp.make_doc(TEXT), nlp(TEXT))])["constituents_sent_f"] == 1


def test_mistakes_say_what_to_do(folder, tmp_path):
    with pytest.raises(NotFittedError, match="headsup grammar train"):
        pipeline()(TEXT)
    with pytest.raises(InputError, match="there is no grammar"):
        pipeline(grammar=str(tmp_path)).initialize()
    with pytest.raises(NotParsedError, match="headsup_parser before it"):
        pipeline(grammar=folder, mode="label")(TEXT)
    with pytest.raises(ConfigError, match="mode"):
        pipeline(mode="guess")
