import json
from itertools import combinations

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_headsup import HeadsupError, NotParsedError
from spacy_headsup.parsing.alternatives import best_parses
from spacy_headsup.parsing.decoding import Decoder, Scores
from spacy_headsup.parsing.labelling import Chains
from spacy_headsup.trees import Sentence
from tests.support import METHODS, SAMPLE_TEXT, headsup

NAME = "headsup_parser"
TEXT = "The old ferry left the harbour before dawn.  She saw (a man) with a tele\xadscope. Go ..."


def small(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME, config={"method": "small", **config})
    return nlp


@pytest.fixture(scope="module")
def labelled():
    return small(labels=True)


@pytest.fixture(params=[*METHODS, "small", "labels", "taught"])
def nlp(request, load_tiny):
    if request.param == "taught":  # Its labeller only judges the scorer's brackets.
        nlp = load_tiny(method="refined")
        trees = ["(S (NP (D The) (N dog)) (VP (V saw) (NP (D a) (N cat))))"]
        nlp.get_pipe(NAME).learn(trees, progress=False)
        return nlp
    if request.param in METHODS:
        return load_tiny(method=request.param)
    return small(labels=request.param == "labels")


def test_the_parse_comes_first_and_any_span_has_a_probability(nlp):
    doc = nlp(TEXT)
    for sentence in doc.sents:
        trees, chances = zip(*nlp.get_pipe(NAME).best_trees(sentence, 10), strict=True)
        assert trees[0] == sentence._.tree and len(set(map(str, trees))) == len(trees)
        assert all(tree.leaves() == trees[0].leaves() for tree in trees)
        assert list(chances) == sorted(chances, reverse=True) and 0 < sum(chances) <= 1 + 1e-6
        assert len(trees) == 10 or len(sentence) < 4
        assert nlp.get_pipe(NAME).best_trees(sentence, 1) == [(trees[0], pytest.approx(chances[0]))]
        assert sentence._.probability == 1
    every = {(a, b): doc[a:b]._.probability for a, b in combinations(range(9), 2) if b - a > 1}
    assert all(0 <= chance <= 1 for chance in every.values())
    assert sum(chance > 0 for chance in every.values()) > len(doc[:9]._.tree.treepositions()) // 5
    assert doc[6:9]._.probability == every[6, 8] and doc[6:12]._.probability == 0


def test_without_labels_a_phrases_probability_is_its_confidence():
    doc = small()(TEXT + " " + "; ".join(["the dog saw a cat in the old yard"] * 14) + ".")
    first, *_, cut = doc.sents
    for span in (*first._.constituents, *doc[10:20]._.constituents):
        assert span._.probability == span._.confidence or span[0].is_punct
    assert doc[cut.end - 4 : cut.end - 1]._.probability > 0.5 and doc[30:-20]._.probability == 0
    assert small().get_pipe(NAME).best_trees(cut, 3)[0][0] == cut._.tree


def test_the_other_reading_is_among_the_best(labelled):
    doc = labelled("She saw the man with the telescope.")
    found = labelled.get_pipe(NAME).best_trees(doc.text, 5)
    readings = {
        "the man with the telescope" in [" ".join(s.leaves()) for s in t.subtrees()]
        for t, _ in found
    }
    assert readings == {True, False} and 0.01 < doc[2:7]._.probability < 0.99
    assert doc[2:4]._.probability > 0.9 > 0.01 > doc[3:5]._.probability


def test_the_settings_hold_in_every_tree():
    nlp = small(labels=True, keep_whole=["mine"], min_confidence=0.7)
    doc = nlp.make_doc("The old ferry left the harbour before dawn.")
    doc.spans["mine"] = [doc[2:4]]
    found = nlp.get_pipe(NAME).best_trees(nlp(doc), 8)
    assert found[0][0] == doc[:]._.tree and len({str(tree) for tree, _ in found}) == len(found) > 1
    assert all(
        ["ferry", "left"] in [phrase.leaves() for phrase in tree.subtrees()] for tree, _ in found
    )
    assert (doc[2:4]._.probability, doc[0:3]._.probability) == (1, 0)


def test_probabilities_survive_a_docbin_and_are_never_made_up(labelled):
    doc = labelled(TEXT)
    [copy] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert copy[3:6]._.probability == doc[3:6]._.probability and copy[:3]._.probability > 0.9
    for other in (Doc.from_docs([doc, doc]), labelled.make_doc(TEXT)):
        with pytest.raises(NotParsedError):
            other[:3]._.probability  # noqa: B018


@pytest.mark.parametrize(
    ("text", "k"), [("Go.", 0), ("Go.", 201), ("Go.", 1.5), ("Go. Stop.", 2), (" ", 2)]
)
def test_what_cannot_be_ranked_is_refused(labelled, text, k):
    with pytest.raises(HeadsupError):
        labelled.get_pipe(NAME).best_trees(text, k)


def flat_scores(chart, shares=(0.7, 0.3), least_chance=0.5):
    def labeller(spans, _):
        return Chains([("A",), ("B", "C")]).best(np.tile(shares, (len(spans.pieces), 1)))

    return Scores(chart[None], labeller, least_chance=least_chance)


@pytest.mark.parametrize(("least_chance", "is_phrase"), [(0.5, False), (0.4, True)])
def test_a_model_says_how_likely_a_phrase_must_be(least_chance, is_phrase):
    chart = np.full((4, 4), 0.01)
    chart[0, 2] = 0.45
    scores = flat_scores(chart, least_chance=least_chance)
    [[(parse, first), (_, second)]] = best_parses(
        Decoder(scores, [Sentence.from_tokens("abc")], [()]), 2
    )
    assert ((0, 2) in [node.span for node in parse]) == is_phrase and first >= second


@given(st.integers(0, 999), st.booleans(), st.sampled_from([0.4, 0.5]))
def test_the_probabilities_of_all_trees_add_up_to_one(seed, is_flat, least_chance):
    size = 2 if is_flat else 6
    chart = np.random.default_rng(seed).uniform(0.01, 0.99, (size + 1, size + 1))
    scores = flat_scores(chart, least_chance=least_chance) if is_flat else Scores.of([chart])
    decoder = Decoder(scores, [Sentence.from_tokens("abcdef"[:size])], [()])
    [found] = best_parses(decoder, 50)
    parses, chances = zip(*found, strict=True)
    assert len(found) == (18 if is_flat else 42) and parses[0] == decoder.parses()[0]
    assert sum(chances) == pytest.approx(1) and list(chances) == sorted(chances, reverse=True)


def test_the_command_adds_the_best_trees_to_jsonl(tmp_path):
    command = "parse", "-", "--method", "small", "--labels", "--best", 3
    done = headsup(*command, "-o", tmp_path / "a.jsonl", stdin=SAMPLE_TEXT.encode())
    lines = (tmp_path / "a.jsonl").read_text("utf-8").splitlines()
    sentences = [
        sentence for line in lines for sentence in json.loads(line)["headsup"]["sentences"]
    ]
    assert done.status == 0 and len(sentences) > 10
    for sentence in sentences:
        assert len(sentence["best"]) == 3 and sentence["best"][0]["tree"] == sentence["tree"]
    assert headsup("search", "NP", tmp_path / "a.jsonl", "--count").status == 0
    assert "JSONL" in headsup(*command, "--format", "brackets", stdin=b"Go.").err
