from itertools import combinations, pairwise

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.errors import ConfigError
from spacy_headsup.pipeline.gold import gold_doc
from spacy_headsup.queries.chunks import best_cuts
from spacy_headsup.trees.treebank import gold_from_nltk

FERRY = """(S (NP (DT The) (JJ old) (NN ferry)) (VP (VBD did) (RB n't) (VP (VB leave) (NP (DT the)
    (NN harbour)) (PP (IN before) (NP (DT the) (NN dawn))))) (. .))"""


def doc_of(written):
    return gold_doc(spacy.vocab.Vocab(), *gold_from_nltk([written]))


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_parser", config={"method": "small"})
    return nlp


@pytest.mark.parametrize(
    ("most", "wanted"),
    [
        (80, "The old ferry didn't leave the harbour before the dawn."),
        (42, "The old ferry|didn't leave the harbour before the dawn."),
        (25, "The old ferry|didn't leave the harbour|before the dawn."),
        (7, "The old|ferry|didn't|leave|the|harbour|before|the|dawn."),
    ],
)
def test_cuts_fall_between_phrases_and_never_inside_a_word(most, wanted):
    assert "|".join(own.text for own in doc_of(FERRY)[:]._.chunks(max_chars=most)) == wanted


def test_text_without_spaces_is_cut_between_phrases_and_not_before_a_mark():
    doc = doc_of("(S (PP (N 古い) (N 船) (P は)) (PU 、) (PP (N 港) (P を)) (V 出た) (PU 。))")
    assert [own.text for own in doc._.chunks(6)] == ["古い船は、", "港を出た。"]


def test_a_postposition_stays_with_the_word_before_it_and_a_preposition_with_the_next():
    hindi = "(PP (NP (ADJ purane) (NOUN bandar)) (ADP se))"
    doc = doc_of(f"(S (VP {hindi} (VERB chali)))")
    assert [own.text for own in doc._.chunks(15)] == ["purane", "bandar se chali"]
    doc = doc_of("(S (VP (VERB kam) (PP (ADP aus) (NP (ADJ altem) (NOUN Hafenbau)))))")
    assert [own.text for own in doc._.chunks(14)] == ["kam aus altem", "Hafenbau"]


PARTS = ["we", " left", " the", " harbour", ",", ".", " It", "\n\n", "  ", " (", ")", " can't"]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join), st.integers(1, 30))
def test_chunks_cover_the_text_and_only_a_single_token_is_too_long(nlp, text, most):
    doc = nlp(text)
    for whole in (doc, doc[1:-1], *doc.sents):
        found = whole._.chunks(most)
        assert [token.i for own in found for token in own] == [token.i for token in whole]
        assert all(len(own) == 1 or 0 < len(own.text) <= most for own in found)


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 9)), min_size=2, max_size=8))
def test_the_cuts_are_the_cheapest_of_all(tokens):
    most, bonds = 7, [1 + bond / 3 for _, bond in tokens]
    places = [
        (sum(n for n, _ in tokens[:at]), sum(n for n, _ in tokens[: at + 1]))
        for at in range(len(tokens))
    ]

    def cost(cuts):
        sizes = [places[end - 1][1] - places[start][0] for start, end in pairwise(cuts)]
        shortness = sum(2 * (1 - size / most) ** 2 for size in sizes)
        return 1e9 * (max(sizes) > most) + shortness + sum(bonds[at] for at in cuts[1:-1])

    inner = range(1, len(tokens))
    every = ([0, *own, len(tokens)] for n in range(len(tokens)) for own in combinations(inner, n))
    assert cost(best_cuts(places, bonds, most)) == pytest.approx(min(map(cost, every)))


@pytest.mark.parametrize("most", [0, -3, 2.5, "20", None, True])
def test_a_length_that_is_no_count_is_refused(most):
    with pytest.raises(ConfigError, match="max_chars"):
        doc_of(FERRY)._.chunks(most)
