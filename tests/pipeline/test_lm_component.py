import pickle
import shutil

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Token

from spacy_headsup import HeadsupError, HeadsupWarning, NotParsedError
from spacy_headsup.language_models import LanguageModel
from tests.grammar_support import sentence
from tests.language_models.support import untrained
from tests.support import assert_whole_trees

TEXT = " The dog barks.\n\nDogs, zzz  bark! Dog.\n\n..."


def pipeline(folder, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_lm", config={"model": str(folder), **config})
    return nlp


def scores(doc):
    return [span._.log_prob for span in doc.sents], [token._.surprisal for token in doc]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    untrained().save(folder := tmp_path_factory.mktemp("rnng"))
    return folder


@pytest.fixture(scope="module")
def nlp(folder):
    return pipeline(folder)


@pytest.mark.parametrize("kind", ["lstm", "rnng"])
def test_the_extensions_are_the_models_scores(kind, tmp_path):
    (model := untrained(kind)).save(tmp_path)
    doc = pipeline(tmp_path)(TEXT)
    *sentences, marks = doc.sents
    for span, text in zip(sentences, ["the dog barks", "dogs zzz bark", "dog"], strict=True):
        wanted = model.surprisals(sentence(text))
        assert [t._.surprisal for t in span if t.is_alpha] == pytest.approx(wanted[:-1], abs=1e-3)
        assert span._.log_prob == pytest.approx(-sum(wanted), abs=3e-3)
    assert {token._.surprisal for token in doc if not token.is_alpha} == {0} == {marks._.log_prob}
    assert doc[:]._.log_prob == pytest.approx(sum(scores(doc)[0]))
    assert doc[2:4]._.log_prob == pytest.approx(-doc[2]._.surprisal - doc[3]._.surprisal)


def test_the_scores_survive_docbin_json_and_joining(folder):
    doc = pipeline(folder, spans_key="mine")(TEXT)
    vocab = spacy.blank("en").vocab
    (read,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(vocab)
    assert scores(read) == scores(Doc(vocab).from_json(doc.to_json())) == scores(doc)
    assert scores(Doc.from_docs([doc, doc])) == tuple(2 * figures for figures in scores(doc))


def test_a_saved_or_pickled_pipeline_needs_no_model_folder(nlp, folder, tmp_path):
    copied = pipeline(shutil.copytree(folder, tmp_path / "model"))
    copied.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "model")
    wanted, component = scores(nlp(TEXT)), copied.get_pipe("headsup_lm")
    assert scores(spacy.load(tmp_path / "pipeline")(TEXT)) == wanted
    for copy in (
        pickle.loads(pickle.dumps(component)),
        pipeline("gone").get_pipe("headsup_lm").from_bytes(component.to_bytes()),
    ):
        assert copy.name == "headsup_lm" and scores(copy(copied.make_doc(TEXT))) == wanted


def test_it_lives_beside_the_parser_and_a_second_model(load_tiny, folder, nlp):
    both = load_tiny()
    both.add_pipe("headsup_lm", config={"model": str(folder)}, first=True)
    narrow = {"model": str(folder), "beam": 1, "spans_key": "narrow", "prefix": "narrow_"}
    both.add_pipe("headsup_lm", "narrow", config=narrow)
    (doc,) = both.pipe([TEXT])
    assert_whole_trees(doc)
    assert scores(doc) == scores(nlp(TEXT))
    assert doc[:]._.narrow_log_prob < doc[:]._.log_prob


def test_unscored_and_retokenised_docs_are_errors(nlp):
    with pytest.raises(NotParsedError, match="no surprisals"):
        scores(spacy.blank("en")("Dogs"))
    doc = nlp("The dog barks. Dogs bark.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    with pytest.raises(NotParsedError, match="have changed"):
        scores(doc)


@pytest.mark.parametrize("way_out", [lambda nlp, doc: nlp(doc), lambda _, doc: doc.spans.clear()])
def test_after_a_merge_each_token_says_what_to_do_and_that_works(nlp, way_out):
    doc = nlp("The dog barks")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    for token in doc:
        with pytest.raises(NotParsedError, match=r"nlp\(doc\).*doc\.spans"):
            _ = token._.surprisal
    way_out(nlp, doc)
    [read] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert [token.text for token in read] == ["The dog", "barks"]
    assert read.spans.keys() == doc.spans.keys()


@pytest.mark.parametrize(
    ("config", "message"),
    [({"model": None}, "has no model"), ({}, "no model.safetensors"), ({"beam": 0}, "beam")],
)
def test_a_wrong_config_says_what_to_do(config, message, tmp_path):
    with pytest.raises(HeadsupError, match=message):
        list(pipeline(tmp_path, **config).pipe(["Dogs bark."]))


def test_another_packages_extension_is_kept(folder):
    Token.set_extension("their_surprisal", default=7, force=True)
    with pytest.warns(HeadsupWarning, match="their_surprisal"):
        assert pipeline(folder, prefix="their_")("Dogs")[0]._.their_surprisal == 7


@pytest.mark.parametrize(
    ("text", "words"), [("", ""), (" \n", ""), ("?", ""), ("Dog", "dog"), ("\u200b 犬 🐕", "犬 🐕")]
)
def test_odd_text_gets_the_score_of_its_words(nlp, folder, text, words):
    surprisals = LanguageModel.load(folder).surprisals(sentence(words)) if words else []
    assert nlp(text)[:]._.log_prob == pytest.approx(-sum(surprisals), abs=3e-3)
