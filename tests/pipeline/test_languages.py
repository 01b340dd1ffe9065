"""The multilingual models, as users meet them."""

import csv
import io
import pickle
import re
import sys
import tomllib

import catalogue
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_headsup import HeadsupWarning
from spacy_headsup.errors import NotFittedError
from spacy_headsup.languages.codes import SERVED
from spacy_headsup.models.networks import SmallModel
from spacy_headsup.models.shipped import SHIPPED, shipped_small
from spacy_headsup.pipeline import languages
from spacy_headsup.pipeline.languages import ADDED
from spacy_headsup.processing.loading import blank_pipeline
from tests.support import ROOT, assert_whole_trees, headsup, parse_strings

NAME = "headsup_parser"
GERMAN = "Die alte Fähre hat den Hafen im Nebel verlassen."
WELSH = "Mae'r hen long wedi gadael y porthladd."
BASQUE = "Ontzi zaharra portutik irten zen eguna argitu baino lehen."
# A sentence, its subject, its object, and the head words of those two and of the whole.
CLAUSES = {
    "de": (
        "Die alte Fähre hat den Hafen verlassen.",
        "Die alte Fähre",
        "den Hafen",
        "Fähre Hafen verlassen",
    ),
    "es": (
        "La niña compró un libro del museo.",
        "La niña",
        "un libro del museo",
        "niña libro compró",
    ),
    "fr": (
        "le chef du village signe la lettre",
        "le chef du village",
        "la lettre",
        "chef lettre signe",
    ),
    "ru": ("Новую книгу купил мой брат.", "мой брат", "Новую книгу", "брат книгу купил"),
    "tr": ("Küçük kız bir çiçek aldı.", "Küçük kız", "bir çiçek", "kız çiçek aldı"),
}


def pipeline(language, method="small", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe(NAME, config={"method": method, "labels": True, **config})
    return nlp


@pytest.mark.parametrize("method", ["small", pytest.param("auto", marks=pytest.mark.downloads)])
def test_subjects_objects_and_heads_in_any_word_order(method):
    nlp = pipeline("xx", method)
    for text, subject, thing, heads in CLAUSES.values():
        [doc] = DocBin(docs=[nlp(text)], store_user_data=True).get_docs(nlp.vocab)
        found = [*doc._.search("NP-SBJ"), *doc._.search("NP-OBJ")]
        assert [phrase.text for phrase in found] == [subject, thing]
        assert [phrase._.head_word.text for phrase in (*found, doc[:])] == heads.split()


def test_a_contraction_is_one_token_and_begins_its_phrase():
    doc = pipeline("de")(GERMAN)
    assert [phrase.text for phrase in doc._.search("PP < (ADP < im) <# NP")] == ["im Nebel"]
    assert [token.pos_ for token in doc[:4]] == ["DET", "ADJ", "NOUN", "AUX"]
    assert doc._.chunks(30)[-1].text == "den Hafen im Nebel verlassen."


def test_without_labels_no_supervised_tree_is_given(tmp_path):
    with pytest.raises(NotFittedError, match=r'supervised.*"labels": True.*"auto"'):
        pipeline("de", labels=False)(GERMAN)
    pipeline("de").to_disk(tmp_path)
    assert parse_strings(spacy.load(tmp_path)(GERMAN)) == parse_strings(pipeline("de")(GERMAN))
    with pytest.raises(NotFittedError, match="supervised"):
        spacy.load(tmp_path, config={"components": {NAME: {"labels": False}}})(GERMAN)
    with pytest.raises(NotFittedError, match=r"'eu'"):
        spacy.load(tmp_path, config={"nlp": {"lang": "eu"}})(BASQUE)


@pytest.mark.parametrize("language", ["eu", "xx"])
def test_in_another_language_it_names_the_default_method(language):
    nlp = pipeline(language)
    for parse in (nlp, nlp.get_pipe(NAME).best_trees):
        with pytest.raises(NotFittedError, match=r"""'eu'\. Use the method "auto\""""):
            parse(BASQUE)


def test_a_language_that_spacy_lacks_is_served_too():
    result = headsup(
        "parse", "-", "--lang", "cy", "--method", "small", "--labels", stdin=WELSH.encode()
    )
    assert result.status == 0 and "(NP (DET y) (NOUN porthladd))" in result.out


@pytest.mark.parametrize(
    "text", ["a " * 1500, "x" * 10**5, "…", "\n\n", "😀 \u200b ▁ İ ﬁ"], ids=len
)
def test_long_and_odd_sentences_get_whole_trees(text):
    assert_whole_trees(pipeline("de")(text))


def test_measures_say_why_a_cell_is_empty():
    text = "Wir blieben im Haus, weil es regnete. Der Hund und die Katze schliefen."
    result = headsup("measure", "-", "--lang", "de", "--method", "small", stdin=text.encode())
    [row] = csv.DictReader(io.StringIO(result.out))
    names = "clauses", "dependent_clauses", "t_units", "coordinate_phrases", "verb_phrases"
    assert [row[name] for name in names] == ["3", "1", "2", "1", ""]
    assert result.err.count("verb_phrases is left empty") == 1
    nlp = pipeline("xx")
    doc = nlp(Doc(nlp.vocab, ["犬", "と", "猫", "が", "寝", "た", "。"], [False] * 7))
    with pytest.warns(HeadsupWarning, match="left empty") as said:
        assert (doc._.complexity["coordinate_phrases"], len(said)) == (None, 4)


@pytest.mark.filterwarnings("error:A new small model")
def test_distil_goes_on_from_the_shipped_model_and_is_the_users_own():
    parser, things = pipeline("de").get_pipe(NAME), ["Hund", "Hafen", "Brief", "Koch", "Turm"]
    parser.distil(
        [f"Der {a} sah den {b}." for a in things for b in things], epochs=1, progress=False
    )
    design = parser.learned.get(SmallModel).design
    assert (
        design.has_pieces and design.relations and design.has_roles_of_arcs and not design.languages
    )
    assert pickle.loads(pickle.dumps(parser.nlp))(GERMAN)[:3]._.functions == ("SBJ",)


def test_the_model_is_small_and_the_manual_lists_its_languages():
    assert (SHIPPED / "small" / "xx-labels.safetensors").stat().st_size <= 40e6
    page = (ROOT / "docs" / "languages.md").read_text("utf-8")
    listed = set(re.findall(r"[A-Z]\w+ \(`([a-z]{2})`\)", page))
    assert listed == set(shipped_small("xx", labels=True).design.languages) == SERVED


def test_spacy_has_a_class_for_each_language_that_is_served():
    assert {spacy.util.get_lang_class(code).lang for code in SERVED} == SERVED


def test_a_pipeline_in_a_language_that_spacy_lacks_is_saved_and_pickled(tmp_path):
    (nlp := pipeline("cy")).to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = copy(WELSH)
        assert (copy.lang, doc.lang_) == ("cy", "cy")
        assert parse_strings(doc) == parse_strings(nlp(WELSH))


def test_our_class_gives_way_to_a_programs_and_to_spacys(monkeypatch, tmp_path):
    (tmp_path / "cy.py").write_text("__all__ = ['Welsh']\nWelsh = 'from spaCy'")
    assert spacy.util.get_lang_class("cy") is ADDED["cy"]
    monkeypatch.setattr(spacy.lang, "__path__", [*spacy.lang.__path__, str(tmp_path)])
    try:
        assert spacy.util.get_lang_class("cy") == "from spaCy"
    finally:
        sys.modules.pop("spacy.lang.cy", None)
    monkeypatch.setitem(catalogue.REGISTRY, ("spacy", "languages", "cy"), "from a program")
    assert spacy.util.get_lang_class("cy") == "from a program"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (WELSH, "cy"),
        ("낡은 배는 해가 뜨기 전에 항구를 떠났다.", "ko"),
        ("Meli ya zamani iliondoka bandarini kabla ya jua kuchomoza.", "xx"),
    ],
)
def test_the_warnings_advice_works(text, code, monkeypatch):
    monkeypatch.setitem(sys.modules, "natto", None)
    with pytest.warns(HeadsupWarning, match="in another") as said:
        pipeline("en")(text)
    advice = re.search(r"Use (.*), or --lang", str(said.pop(HeadsupWarning).message))[1]
    doc = eval(advice)(text)
    assert doc.lang_ == code and len(doc) > 5
    assert code != "ko" or advice in (ROOT / "docs" / "languages.md").read_text("utf-8")


def test_korean_needs_no_mecab_and_is_cut_as_the_commands_cut_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "natto", None)
    monkeypatch.delitem(catalogue.REGISTRY, ("spacy", "languages", "ko"), raising=False)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert set(project["entry-points"]["spacy_languages"]) == set(ADDED)
    nlp, text = languages.ko.from_config(), "배는(낡은) 항구를 떠났다."
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [token.text for token in copy(text)] == [t.text for t in blank_pipeline("ko")(text)]
