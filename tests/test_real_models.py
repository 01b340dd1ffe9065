"""The few tests that need a pretrained model."""

import nltk
import pytest
import spacy

from spacy_headsup.errors import HeadsupWarning
from spacy_headsup.evaluation import score_trees
from spacy_headsup.models.shipped import SHIPPED
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.trees import read_treebank
from tests.support import SAMPLE_TEXT, assert_whole_trees, headsup, parse_strings, slow

pytestmark = pytest.mark.downloads

FERRY = "The old ferry left the harbour before dawn."


def phrases(doc):
    return {span.text for span in doc.spans["constituents"]}


@pytest.mark.filterwarnings("error::spacy_headsup.HeadsupWarning")
@pytest.mark.parametrize(
    "config",
    [
        {},
        {"method": "cued"},
        {"encoder": "FacebookAI/xlm-roberta-base"},
        slow({"method": "refined", "int8": True}),
        slow({"encoder": "google-bert/bert-base-cased"}),
        slow({"encoder": "google-bert/bert-base-multilingual-cased"}),
    ],
    ids=str,
)
def test_what_ships_works_with_no_set_up(config):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config=config)
    assert {"The old ferry", "the harbour", "before dawn"} <= phrases(nlp(FERRY))


@pytest.mark.filterwarnings("error::spacy_headsup.HeadsupWarning")
def test_the_multilingual_scorer_serves_every_word_order_with_no_language_given():
    nlp = spacy.blank("xx")
    nlp.add_pipe("headsup_parser")
    for text, wanted in {
        "El viejo barco salió del puerto antes del amanecer.": {"El viejo barco", "del puerto"},
        "Küçük kız annesi için bir çiçek aldı.": {"Küçük kız", "annesi için", "bir çiçek"},
        "छोटी लड़की ने अपनी माँ को एक फूल दिया।": {"छोटी लड़की ने", "अपनी माँ को", "एक फूल"},
    }.items():
        assert wanted <= phrases(nlp(text))


@pytest.mark.parametrize(
    ("lang", "name", "postpositions"),
    [("tr", "turkish", {"için", "ile"}), ("hi", "hindi", {"में", "को"})],
)
def test_postpositions_join_the_words_before_them(shared_data, lang, name, postpositions):
    result = headsup("parse", shared_data.parent / f"inputs/documents/{name}.txt", "--lang", lang)
    assert "Warning" not in result.err
    trees = map(nltk.Tree.fromstring, result.out.splitlines())
    nodes = [node for tree in trees for node in tree.subtrees()]
    firsts, lasts = (
        postpositions & {node.leaves()[side] for node in nodes if len(node) > 1} for side in (0, -1)
    )
    assert (firsts, lasts) == (set(), postpositions)


def test_a_direction_that_the_shipped_scorer_cannot_heed_gets_a_warning():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"direction": "head-final"})
    with pytest.warns(HeadsupWarning, match="changes nothing"):
        nlp(FERRY)


@pytest.mark.filterwarnings("ignore:The text has only")
@pytest.mark.slow
def test_gpt2_is_ranked_and_parses():
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("headsup_parser", config={"encoder": "openai-community/gpt2"})
    parser.fit([SAMPLE_TEXT], progress=False)
    assert_whole_trees(doc := nlp(FERRY))
    assert "the harbour" in phrases(doc)


@pytest.mark.slow
def test_a_handful_of_trees_does_not_spoil_the_shipped_scorer(shared_data):
    gold = read_treebank(shared_data / "en_masc" / "dev.mrg").scorable(max_words=25, sample=65)
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("headsup_parser", config={"method": "refined"})

    def f1():
        docs = nlp.pipe(sentence_doc(nlp.vocab, tree.sentence) for tree in gold[5:])
        return score_trees([parser.trees(doc)[0] for doc in docs], gold[5:]).sentence_f1

    before = f1()
    parser.learn(gold[:5], progress=False)
    assert f1() > before - 3


def test_a_whole_address_reads_back_with_the_right_leaves(shared_data):
    address = min(
        (shared_data / "raw_en" / "state_union").iterdir(), key=lambda f: f.stat().st_size
    )
    trees = map(nltk.Tree.fromstring, headsup("parse", address).out.splitlines())
    leaves = "".join(leaf for tree in trees for leaf in tree.leaves())
    written = "".join(address.read_text("utf-8").split())
    assert leaves == written.replace("(", "-LRB-").replace(")", "-RRB-")


@pytest.mark.parametrize("name", ["en_core_web_sm", "en_core_web_trf"])
def test_a_trained_pipelines_annotations_are_unchanged(name):
    nlp = pytest.importorskip(name, reason=f"{name} is not installed").load()
    before = nlp(SAMPLE_TEXT)
    nlp.add_pipe("headsup_parser", config={"keep_whole": ["ents", "noun_chunks"]})
    doc = nlp(SAMPLE_TEXT)
    assert {**doc.to_json(), "spans": {}} == {**before.to_json(), "spans": {}}
    assert {key: type(value) for key, value in doc.user_data.items()} == {
        key: type(value) for key, value in before.user_data.items()
    }
    assert_whole_trees(doc)
    assert "(NN ferry)" in parse_strings(doc)[0]
    assert {chunk.text for chunk in doc.noun_chunks if len(chunk) > 1} <= phrases(doc)


@pytest.mark.parametrize(
    ("lang", "config", "method"),
    [
        ("en", {}, "refined"),
        ("fr", {}, "refined"),
        ("tr", {}, "refined"),
        ("en", {"k": 30}, "cued"),
        ("en", {"encoder": "google-bert/bert-base-cased"}, "cued"),
    ],
    ids=str,
)
def test_auto_is_refined_where_a_scorer_ships(lang, config, method):
    assert spacy.blank(lang).add_pipe("headsup_parser", config=config).method == method


def test_a_saved_cued_parser_stays_cued_where_a_scorer_ships():
    cued = spacy.blank("en").add_pipe("headsup_parser", config={"method": "cued"})
    parser = spacy.blank("en").add_pipe("headsup_parser")
    assert parser.from_bytes(cued.to_bytes(exclude=["encoder"])).method == "cued"


@pytest.mark.filterwarnings("error::spacy_headsup.HeadsupWarning")
@pytest.mark.parametrize("int8", [False, slow(True)])
def test_english_labels_work_with_no_set_up(int8):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"labels": True, "int8": int8})
    assert parse_strings(nlp(f"{FERRY} The boys' father wants to leave.")) == [
        "(S (NP (DT The) (JJ old) (NN ferry)) (VP (VBD left) (NP (DT the) (NN harbour)) "
        "(PP (IN before) (NP (NN dawn)))) (. .))",
        "(S (NP (NP (DT The) (NNS boys) (POS ')) (NN father)) "
        "(VP (VBZ wants) (S (VP (TO to) (VP (VB leave))))) (. .))",
    ]


@pytest.mark.parametrize(
    ("lang", "text", "wanted"),
    [
        ("es", "El viejo barco salió antes del amanecer.", {"NP El viejo barco"}),
        ("de", "Der Hund schläft unter dem Tisch.", {"NP Der Hund", "PP unter dem Tisch"}),
        ("tr", "Yaşlı adam küçük kediyi besledi.", {"NP Yaşlı adam", "NP küçük kediyi"}),
    ],
)
def test_other_languages_get_the_common_labels(lang, text, wanted):
    nlp = spacy.blank(lang)
    nlp.add_pipe("headsup_parser", config={"labels": True})
    spans = (doc := nlp(text)).spans["constituents"]
    assert {f"S {text}", *wanted} <= {f"{span.label_} {span.text}" for span in spans}
    assert "VERB" in [token.tag_ for token in doc]


def test_every_shipped_file_is_small_and_its_sources_are_named():
    notice = (SHIPPED / "SOURCES.md").read_text("utf-8")
    for file in (path for path in SHIPPED.rglob("*") if path.is_file() and path.parent != SHIPPED):
        names = file.relative_to(SHIPPED).as_posix(), f"{file.parent.name}/*"
        megabytes = 40 if names[0] == "small/xx-labels.safetensors" else 10  # It has 51 languages.
        assert file.stat().st_size < megabytes * 10**6
        assert any(f"`{name}`" in notice for name in names)
