import csv
import io
import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_headsup import NotParsedError
from spacy_headsup.pipeline.passages import passages_of_trees, passages_on_tokens
from spacy_headsup.runs import ParserOptions, clauses_corpus
from tests.clause_support import written
from tests.relation_support import COSTS, DENIED, TEXT, give_trees, small
from tests.support import headsup

FORMULA = written("nsubj=@bo aux=did/VBD advmod=not pay/VB .")
QUOTED = [written(f"{a} nsubj=We won/VBD . {b}") for a, b in (("“", ""), ("", ""), ("", "”"))]
OPTIONS = "--lang", "en", "--method", "small"


@pytest.fixture(autouse=True)
def trees(monkeypatch):
    give_trees(monkeypatch, DENIED, COSTS, FORMULA, *QUOTED)


@pytest.fixture(scope="module")
def nlp():
    return small()


def fields(item):
    names = "verb predicate subject object agent others is_negated is_passive is_asserted text"
    return [[str(getattr(clause, name)) for name in names.split()] for clause in item._.clauses]


def test_a_doc_has_its_clauses_as_tokens_and_spans(nlp):
    doc = nlp(TEXT)
    denied, turned, costs = doc._.clauses
    assert (turned.verb, turned.predicate) == (doc[6], "had turned down")
    assert (turned.subject, turned.object, turned.others) == (doc[4:5], doc[8:10], [doc[10:12]])
    assert (turned.is_negated, turned.is_passive, turned.agent) == (False, False, None)
    assert (denied.is_asserted, turned.is_asserted) == (True, False)
    assert (denied.within, turned.within) == (None, denied) and denied != turned
    assert turned.text == "She had turned down the offer on Monday."
    assert (costs.subject.text, costs.text) == ("Ann's map of Rome", "Ann's map of Rome costs $5.")
    assert "is_asserted=False" in repr(turned)


def test_a_span_has_the_clauses_whose_verbs_lie_in_it(nlp):
    doc = nlp(TEXT)
    clauses = doc._.clauses
    assert [sentence._.clauses for sentence in doc.sents] == [clauses[:2], clauses[2:]]
    assert doc[6:7]._.clauses == [clauses[1]]
    assert doc[3:6]._.clauses == doc[2:2]._.clauses == nlp("")._.clauses == []
    assert nlp(" \n")._.clauses == []
    doc[9].dep_ = "obl"
    assert doc[6:10]._.clauses[0].object is None


def test_a_sentence_inside_a_long_quotation_is_only_said(nlp):
    doc = nlp("“We won. We won. We won.” We won.")
    assert [c.is_asserted for s in doc.sents for c in s._.clauses] == [False, False, False, True]


def test_the_clauses_are_the_same_wherever_the_arcs_are_kept(nlp):
    doc = nlp(TEXT)
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert fields(doc) == fields(stored) == fields(small(dependencies=False)(TEXT))
    assert fields(Doc.from_docs([doc, nlp(TEXT)])) == 2 * fields(doc)


@pytest.mark.parametrize(
    "text", [TEXT, "\n " + TEXT.replace(" the ", "\nthe  ", 1) + "\n\n" + TEXT]
)
def test_reading_the_tokens_columns_gives_what_reading_the_trees_does(nlp, text):
    def plain(read, *prefix):
        found = read(doc, doc.spans["constituents"], *prefix)
        return [([*at], t.tokens, t.tags, t.arcs, [*spaces], gap) for at, (t, spaces, gap) in found]

    doc = nlp(text)
    assert plain(passages_on_tokens, "") == plain(passages_of_trees)
    assert "She had turned down the offer on Monday." in [clause.text for clause in doc._.clauses]


def test_a_doc_without_relations_or_with_other_tokens_says_what_to_do(nlp):
    with pytest.raises(NotParsedError, match="labels"):
        fields(small(labels=False)(TEXT))
    with pytest.raises(NotParsedError, match="add_pipe"):
        fields(nlp.make_doc(TEXT))
    doc = nlp(TEXT)
    fields(doc[:])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    for item in (doc, doc[:]):
        with pytest.raises(NotParsedError, match="changed"):
            fields(item)


def test_the_command_writes_the_marks_and_carries_the_inputs_columns(tmp_path):
    (source := tmp_path / "in.csv").write_text(f"id,text,paper\n7,{TEXT},A\n8,@bo did not pay.,B\n")
    rows = list(csv.DictReader(io.StringIO(headsup("clauses", source, *OPTIONS).out)))
    names = "id sentence clause predicate is_negated is_asserted within paper"
    assert [[row[name] for name in names.split()] for row in rows] == [
        ["7", "1", "1", "denied", "False", "True", "", "A"],
        ["7", "1", "2", "had turned down", "False", "False", "1", "A"],
        ["7", "2", "1", "costs", "False", "True", "", "A"],
        ["8", "1", "1", "did not pay", "True", "True", "", "B"],
    ]
    assert rows[-1]["subject"] == "'@bo"


def test_the_command_names_a_file_whose_trees_have_no_relations(tmp_path):
    (source := tmp_path / "old.mrg").write_text("(S (NP (PRP It)) (VP (VBD rained)))\n")
    result = headsup("clauses", source, "-o", tmp_path / "out.csv")
    assert result.status and "old.mrg, line 1: Clauses need relations" in result.err
    assert not (tmp_path / "out.csv").exists()
    (tmp_path / "essay.txt").write_text(TEXT)
    result = headsup("clauses", tmp_path, *OPTIONS)
    assert result.status and "old.mrg, line 1" in result.err and "had turned down" in result.out


def test_texts_in_memory_give_rows():
    parser = ParserOptions(lang="en", method="small")
    _, turned, _ = clauses_corpus([{"text": TEXT, "subject": "news"}], parser=parser)
    assert (turned["subject"], turned["input_subject"]) == ("she", "news")
    assert (turned["others"], turned["agent"], turned["is_asserted"]) == ("on Monday", None, False)
    assert turned["sentence_text"] == TEXT[: TEXT.index(".") + 1]


def test_the_benchmark_gives_the_clauses_time_over_the_parsers(tmp_path, monkeypatch):
    def best_seconds(jobs, repeats):
        return {
            name: job() or {"parsing": 8, "facts": 1}.get(name, 2) for name, job in jobs.items()
        }

    monkeypatch.setattr("spacy_headsup.benchmarks.clauses.best_seconds", best_seconds)
    (source := tmp_path / "text.txt").write_text(TEXT)
    result = headsup("benchmark", source, "--suite", "clauses", "--sentences", 4, "--json")
    figures = json.loads(result.out)
    assert figures["clauses"] == 6
    assert (figures["facts_to_parsing_ratio"], figures["every_field_to_parsing_ratio"]) == (
        0.125,
        0.25,
    )
