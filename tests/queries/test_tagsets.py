"""A pattern that names the other model's labels or tags is refused, and no other is."""

import json
from dataclasses import replace

import pytest
import spacy
from safetensors import safe_open

from spacy_headsup.errors import PatternError
from spacy_headsup.pipeline.codec import read_trees, store_trees
from spacy_headsup.runs import ParserOptions, search_corpus
from spacy_headsup.runs import search as searching
from spacy_headsup.trees.heads import ROLES_OF_ARCS
from tests.support import DEMO_TREES, ROOT, headsup

GERMAN, ENGLISH = "Der Hund hört die CD.", "The old dog heard a NOUN."
SMALL = "--method", "small"


@pytest.fixture(scope="module")
def docs():
    def parsed(language, text):
        nlp = spacy.blank(language)
        nlp.add_pipe("headsup_parser", config={"method": "small", "labels": True})
        return nlp(text)

    return {"de": parsed("de", GERMAN), "en": parsed("en", ENGLISH)}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "de.txt").write_text(GERMAN, "utf-8")
    (tmp_path / "en.txt").write_text(ENGLISH, "utf-8")


@pytest.mark.parametrize(
    ("language", "pattern", "advice"),
    [
        ("de", "NP !< DT", "Use DET, or DT|DET"),
        ("de", "NP < CD", "Use NUM"),
        ("de", "NP < DT|DET|JJ", "Use ADJ"),
        ("de", "/^VB/", "Use AUX|VERB"),
        ("de", 'NP < "PRP$"', 'or "PRP$"|DET|PRON'),
        ("de", "S !<< SBAR", "Their labels are ADJP, ADVP, NP, PP, S, VP"),
        ("de", "NP-TMP", "their roles are SBJ, OBJ"),
        ("en", "ADJ", "Use JJ|JJR|JJS"),
        ("en", "NP < NOUN", "Use NN|NNS"),
    ],
)
def test_the_other_models_name_is_refused(docs, language, pattern, advice):
    with pytest.raises(PatternError) as error:
        docs[language]._.search(pattern)
    assert advice in str(error.value)


@pytest.mark.parametrize(
    ("language", "pattern", "count"),
    [
        *[(language, "NP < DT|DET", 2) for language in ("de", "en")],
        *[(language, "S|SBAR !< DT !< DET", 1) for language in ("de", "en")],
        ("de", "NP << CD", 1),
        ("de", "NP <<< IN", 0),
        ("de", "NOUN < MD", 0),
        ("de", 'NP << i@"in"|","', 0),
        ("de", "NP < /^N/ !< INTJ|NNZ", 2),
        ("en", "NP << NOUN", 1),
    ],
)
def test_words_and_patterns_for_both_are_not(docs, language, pattern, count):
    assert len(list(docs[language]._.search(pattern))) == count


def test_a_word_elsewhere_in_the_doc_counts(docs):
    doc = spacy.tokens.Doc.from_docs([docs["de"], docs["de"][:3].as_doc()])
    first = read_trees(docs["de"])[0]
    tree = first.tree.select([True] * 3 + [False] * 3)
    store_trees(doc, [first, replace(first, tree=tree, positions=(6, 7, 8), chances=())])
    assert list(doc[6:]._.search("NP << CD")) == []


def test_a_taught_parser_may_have_any_label(docs):
    doc = docs["de"].copy()
    store_trees(doc, [replace(t, is_taught=True) for t in read_trees(doc)])
    assert list(doc._.search("SBAR")) == []


@pytest.mark.parametrize("name", ["out.mrg", "out.jsonl", "out.spacy"])
@pytest.mark.parametrize(("language", "tag"), [("de", "DT"), ("en", "ADJ")])
def test_stored_output_is_refused(files, name, language, tag):
    headsup("parse", f"{language}.txt", "--lang", language, "--labels", "-o", name, *SMALL)
    result = headsup("search", f"NP !< {tag}", name, "--count")
    assert (result.status, result.out) == (1, "") and f"{tag} is one of" in result.err


def test_the_command_the_view_and_the_function_refuse_text(files):
    for command in (["search", "NP !< DT"], ["view", "--search", "NP !<< DT"]):
        result = headsup(*command, "de.txt", "--lang", "de", *SMALL)
        assert (result.status, result.out) == (1, "") and "Use DET" in result.err
    with pytest.raises(PatternError, match="Use JJ"):
        next(search_corpus("NP !<< ADJ", "en.txt", parser=ParserOptions(method="small")))


def test_nothing_comes_before_the_error_in_a_folder_of_two_languages(files, monkeypatch, tmp_path):
    monkeypatch.setattr(searching, "_BATCH_RECORDS", 1)
    (tmp_path / "both").mkdir()
    for name, language in [("a", "en"), ("b", "de")]:
        output = f"both/{name}.jsonl"
        headsup("parse", f"{language}.txt", "--lang", language, "--labels", "-o", output, *SMALL)
    for options in [(), ("--format", "csv"), ("--count-by", "file"), ("-o", "found.txt")]:
        result = headsup("search", "NP < DT", "both", *options)
        assert (result.status, result.out) == (1, "") and "'Der Hund" in result.err
    assert not (tmp_path / "found.txt").exists()
    with pytest.raises(PatternError):
        next(search_corpus("NP < DT", "both"))
    assert headsup("search", "NP < DT|DET", "both", "--count").out == "4\n"


def test_a_users_treebank_is_not_refused():
    assert headsup("search", "NP < ADJ", DEMO_TREES, "--count").out == "0\n"
    trees = b"(S (NP (NOUN Hunde)) (VERB bellen))\n(S (NP (NOUN Katzen)) (VC (VERB gehen)))"
    assert headsup("search", "NP !< DT|SBAR", "-", "--count", stdin=trees).out == "2\n"


def test_the_tagsets_are_those_of_the_shipped_models():
    from spacy_headsup.queries.patterns import tagsets

    files = [
        *ROOT.glob("spacy_headsup/data/labels/*"),
        *ROOT.glob("spacy_headsup/data/*/*-labels.*"),
    ]
    assert len(files) == 4
    for file in files:
        tagset = tagsets.ENGLISH if file.name.startswith("en") else tagsets.MULTILINGUAL
        [design] = map(json.loads, safe_open(file, "np").metadata().values())
        assert tagset.holds(
            {label for chain in design["chains"] for label in chain}, {*design["tags"]}
        )
        of_arcs = ROLES_OF_ARCS if tagset is tagsets.MULTILINGUAL else ()
        assert {*(role for _, role in design["roles"]), *of_arcs} == set(tagset.roles)
