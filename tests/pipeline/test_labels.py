"""Labelled trees, from a tiny labeller that has learnt the demo's trees by heart."""

import pickle
import warnings

import nltk
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_headsup import HeadsupWarning
from spacy_headsup.errors import ConfigError, InputError, NotFittedError
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.models.networks import LabellerModel, ScorerModel
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.training import learning, loop
from spacy_headsup.trees import from_nltk, read_treebank
from tests.support import DEMO_TREES, SAMPLE_TEXT, assert_whole_trees, headsup, parse_strings

pytestmark = pytest.mark.filterwarnings("ignore:The text has only")
NAME = "headsup_parser"


@pytest.fixture(scope="module")
def gold():
    return read_treebank(DEMO_TREES).trees


@pytest.fixture(scope="module")
def text(gold):
    return gold[0].sentence.text


@pytest.fixture(scope="module")
def whole_treebank(load_tiny, gold):
    """A pipeline that has learnt from the demo's trees as if they were many."""
    nlp = load_tiny(method="refined")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learning, "MANY_TREES", 100)
        nlp.get_pipe(NAME).learn([*gold] * 14, progress=False)
    return nlp


@pytest.fixture
def labelled(whole_treebank, load_tiny, monkeypatch):
    """Return a function that loads a pipeline for which that labeller ships."""
    taught = whole_treebank.get_pipe(NAME).learned.get(LabellerModel)
    monkeypatch.setattr(Refined, "shipped_labeller", taught.redesigned(is_taught=False))
    return lambda **config: load_tiny(**{"method": "refined", "labels": True, **config})


def scores(nlp, gold):
    docs = nlp.pipe(sentence_doc(nlp.vocab, tree.sentence) for tree in gold)
    return LabelledScores.of([nlp.get_pipe(NAME).trees(doc)[0] for doc in docs], gold)


def labels(doc):
    return {span.label_ for span in doc.spans["constituents"]}


def test_a_whole_treebank_is_learnt_with_its_chains_and_tags(whole_treebank, gold, text):
    found = scores(whole_treebank, gold)
    assert found.f1 > 90 and found.tag_accuracy > 95
    design = whole_treebank.get_pipe(NAME).learned.get(LabellerModel).design
    assert design.calibration and not design.follows_scorer and ("S", "VP") in design.chains
    doc = whole_treebank(text)
    assert [token.tag_ for token in doc] == list(gold[0].tree.tags)


def test_labels_are_off_by_default_and_reading_them_warns_once(labelled, text):
    nlp = labelled(labels=False)
    with pytest.warns(HeadsupWarning, match='"labels": True') as caught:
        found = {span._.labels for each in (text, SAMPLE_TEXT) for span in nlp(each).sents}
    assert (found, len(caught)) == ({("X",)}, 1)
    assert not nlp(text).has_annotation("TAG")
    with warnings.catch_warnings(action="error", category=HeadsupWarning):
        nlp = labelled()
        assert [nlp(each)[:]._.labels for each in ("...", text)] == [("X",), ("S",)]


@pytest.mark.parametrize(("keep_tags", "shown"), [(False, "JJ"), (True, "MINE")])
def test_an_earlier_tag_stays_on_its_token_and_enters_the_tree_on_request(
    labelled, keep_tags, shown, text
):
    nlp = labelled(keep_tags=True) if keep_tags else labelled()
    doc = nlp.make_doc(text)
    doc[1].tag_, doc[2].pos_ = "MINE", "INTJ"
    [doc] = DocBin().from_bytes(DocBin(docs=[nlp(doc)]).to_bytes()).get_docs(nlp.vocab)
    assert [tag for _, tag in doc[:]._.tree.pos()[:2]] == ["DT", shown]
    assert doc[1]._.parse_string == f"({shown} old)" and doc[1]._.labels == ()
    assert [(t.tag_, t.pos_) for t in doc[:3]] == [("DT", "DET"), ("MINE", "ADJ"), ("NN", "INTJ")]
    assert {"token.tag", "token.pos"} <= set(nlp.get_pipe_meta(NAME).assigns)


def test_whole_spans_and_long_sentences_get_labels_and_tags(labelled):
    nlp = labelled(keep_whole=["terms"])
    doc = nlp.make_doc('The old ferry (the "Swan") left , ' + "red and " * 120)
    doc.spans["terms"] = [doc[1:3], doc[4:7], doc[110:140]]
    stored = {(span.start, span.end) for span in nlp(doc).spans["constituents"]}
    assert {(1, 3), (4, 7), (110, 140)} <= stored
    assert "X" not in labels(doc) and all(token.tag_ for token in doc)
    assert_whole_trees(doc)


def test_min_confidence_drops_the_doubtful_labels(labelled):
    def nodes(doc):
        return [(s.start, s.end, s.label_, s.kb_id_) for s in doc.spans["constituents"]]

    every = nodes(labelled()(SAMPLE_TEXT))
    sure = [node for node in every if "root" in node[3] or float(node[3][-5:]) >= 0.8]
    assert nodes(labelled(min_confidence=0.8)(SAMPLE_TEXT)) == sure != every


def test_a_sentences_tree_does_not_depend_on_its_batch(labelled, gold):
    nlp = labelled()
    texts = [tree.sentence.text for tree in gold]
    assert list(map(parse_strings, nlp.pipe(texts))) == [parse_strings(nlp(t)) for t in texts]


def test_labels_survive_saving_and_no_longer_need_the_shipped_file(labelled, tmp_path, monkeypatch):
    nlp = labelled()
    wanted = parse_strings(doc := nlp(SAMPLE_TEXT))
    nlp.to_disk(tmp_path)
    [read] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab())
    assert (
        parse_strings(read) == parse_strings(pickle.loads(pickle.dumps(nlp))(SAMPLE_TEXT)) == wanted
    )
    monkeypatch.setattr(Refined, "shipped_labeller", None)
    assert parse_strings(spacy.load(tmp_path)(SAMPLE_TEXT)) == wanted
    assert "NP" not in headsup("parse", DEMO_TREES, "--pipeline", tmp_path, "--no-labels").out
    file = tmp_path / NAME / LabellerModel.FILE
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(InputError, match=LabellerModel.FILE):
        spacy.load(tmp_path)


def test_an_upstream_transformer_gives_the_same_labels(labelled, tiny_encoder, text):
    alone, nlp = labelled(), spacy.blank("en")
    model = {
        "name": tiny_encoder,
        "get_spans": {"@span_getters": "spacy-headsup.sentences.v1"},
        "transformer_config": {"output_hidden_states": True},
    }
    nlp.add_pipe("transformer", config={"model": model})
    parser = nlp.add_pipe(NAME, config={"labels": True})
    nlp.initialize()
    parser.encoder._encode = None
    assert parse_strings(nlp(text)) == parse_strings(alone(text))


def test_what_cannot_give_labels_says_so(load_tiny, text):
    with pytest.raises(ConfigError, match="'cued' gives no labels"):
        load_tiny(labels=True)
    with pytest.raises(NotFittedError, match=r"No labeller ships.*parser\.learn"):
        load_tiny(method="auto", labels=True)(text)


def test_labels_do_not_make_initialisation_train_a_scorer(labelled, tiny_encoder, text):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe(NAME, config={"encoder": tiny_encoder, "labels": True})
    nlp.initialize(lambda: [Example(doc := nlp.make_doc(SAMPLE_TEXT), doc)])
    assert parser.learned.get(ScorerModel) is None and "NP" in labels(nlp(text))


def test_learn_keeps_the_shipped_labels_only_where_the_users_match(labelled, gold):
    nlp = labelled(labels=False)
    nlp.get_pipe(NAME).learn(gold[:1], progress=False)
    assert scores(nlp, gold).f1 > 75
    nlp = labelled(labels=False)
    tree = "(SATZ (NG (ART The) (N ferry)) (VG (V left) (NG (ART the) (N pier))))"
    nlp.get_pipe(NAME).learn([tree] * 5, progress=False)
    assert labels(nlp(SAMPLE_TEXT)) <= {"SATZ", "NG", "VG"}
    assert nlp("The ferry left the pier")[:]._.tree == nlp("x")[:]._.tree.fromstring(tree)


FIRST = "(SATZ (SG (ART The) (N ferry)) (VG (V left) (NG (ART the) (N pier))))"
SECOND = "(SATZ (VG (V Feed) (NG (ART the) (N cat)) (AG (ADV very) (ADV yodelingly))))"


def has_learnt(nlp, written):
    tree = from_nltk(nltk.Tree.fromstring(written))
    [parsed] = nlp.get_pipe(NAME).trees(nlp(" ".join(tree.tokens)))
    return [node[:3] for node in parsed.nodes] == [node[:3] for node in tree.nodes]


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_second_learn_keeps_the_first_and_no_tree_is_saved(labelled, tmp_path, is_loaded):
    nlp = labelled(labels=False)
    nlp.get_pipe(NAME).learn([FIRST] * 5, progress=False)
    if is_loaded:
        nlp.to_disk(tmp_path)
        nlp = spacy.load(tmp_path)
    parser = nlp.get_pipe(NAME).learn([SECOND] * 5, progress=False)
    is_saved = b"yodelingly" in parser.to_bytes(exclude=["encoder"]) + pickle.dumps(nlp)
    assert not is_saved
    assert has_learnt(nlp, FIRST) and has_learnt(nlp, SECOND)


def test_a_new_tree_of_the_same_sentence_corrects_the_old(labelled):
    nlp, corrected = labelled(), FIRST.replace("(NG (ART the) (N pier))", "(ART the) (N pier)")
    nlp.get_pipe(NAME).learn([FIRST] * 5, progress=False).learn([corrected] * 5, progress=False)
    assert has_learnt(nlp, corrected)


def test_fit_distil_and_bare_brackets_keep_what_was_learnt(load_tiny, tmp_path):
    nlp = load_tiny(method="refined")
    parser = nlp.get_pipe(NAME).learn([FIRST] * 5, progress=False)
    parser.fit([SAMPLE_TEXT], effort="quick", progress=False)
    assert has_learnt(nlp, FIRST)
    parser.learn(["(X (X (XX Dogs) (XX chase)) (XX cats))"] * 5, progress=False)
    assert has_learnt(nlp, FIRST) and nlp("Dogs chase cats")[:2]._.labels
    with pytest.warns(HeadsupWarning, match="will be poor"):
        parser.distil([SAMPLE_TEXT], epochs=1, progress=False)
    nlp.to_disk(tmp_path)
    config = {"components": {NAME: {"method": "refined"}}}
    assert has_learnt(spacy.load(tmp_path, config=config), FIRST)


@pytest.mark.parametrize("command", ["fit", "distil"])
def test_a_command_does_not_save_over_what_was_learnt(tiny_pipeline, tmp_path, command):
    (trees := tmp_path / "few.mrg").write_text(FIRST)
    options = "--pipeline", tiny_pipeline, "--output", tmp_path / "out"
    assert headsup("fit", "--trees", trees, *options).status == 0
    assert "has learnt from trees" in headsup(command, DEMO_TREES, *options).err
    assert (tmp_path / "out" / NAME / LabellerModel.FILE).exists()


def test_partial_trees_with_labels_leave_the_other_brackets_as_x(load_tiny):
    nlp = load_tiny(method="refined")
    tree = "(S (NP (XX The) (XX ferry)) (XX left) (XX the) (XX old) (XX pier) (XX at) (XX dawn))"
    nlp.get_pipe(NAME).learn([nltk.Tree.fromstring(tree)] * 10, progress=False)
    doc = nlp("The ferry left the old pier at dawn")
    assert doc[:2]._.labels == ("NP",) and len(doc.spans["constituents"]) == 7
    assert labels(doc) == {"S", "NP", "X"}


def test_a_stopped_learn_goes_on_to_the_same_labeller(
    load_tiny, tmp_path, monkeypatch, capsys, gold
):
    def learn(folder):
        parser = load_tiny(method="refined").get_pipe(NAME)
        return parser.learn(gold[:6], checkpoints=tmp_path / folder).to_bytes(exclude=["encoder"])

    wanted, descend, steps = learn("whole"), loop._descend, iter(range(45))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(loop, "_descend", lambda *given: (next(steps), descend(*given))[1])
        learn("stopped")
    capsys.readouterr()
    assert learn("stopped") == wanted
    said = capsys.readouterr().err
    assert "Resuming" in said and "Labels, epoch 1/" not in said and "Labels, epoch 40/" in said
