"""Operations on trees carry their arcs."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_headsup.trees import Arcs, Node, Sentence, Tree
from spacy_headsup.trees.cleaning import Cleaned
from spacy_headsup.trees.heads import head_of

FERRY = Tree(
    tokens=("Old", "ferries", "left", "the", "pier", "."),
    nodes=(Node(0, 6, "S"), Node(0, 2, "NP"), Node(2, 5, "VP"), Node(3, 5, "NP")),
    tags=("JJ", "NNS", "VBD", "DT", "NN", "."),
    arcs=Arcs((1, 2, None, 4, 2, 2), ("amod", "nsubj", "root", "det", "obj", "punct")),
)


def test_arcs_must_fit_their_tokens():
    with pytest.raises(ValueError, match="one relation for each head"):
        Arcs((None, 0), ("root",))
    with pytest.raises(ValueError, match="one head for each token"):
        replace(FERRY, arcs=Arcs.unlabelled([None]))


def test_a_subtree_has_its_head_for_a_root():
    assert FERRY.subtree(2).arcs == Arcs((None, 2, 0), ("root", "det", "obj"))
    assert FERRY.subtree(3).arcs == Arcs((1, None), ("det", "obj"))


@given(st.data(), st.permutations(range(7)), st.lists(st.booleans(), min_size=7, max_size=7))
def test_a_kept_token_hangs_on_the_nearest_kept_one_above_it(data, order, keep):
    heads = {order[0]: None}
    for token in order[1:]:
        heads[token] = data.draw(st.sampled_from(list(heads)))
    arcs = Arcs(tuple(map(heads.get, range(7))), tuple("abcdefg"))
    kept = [token for token in range(7) if keep[token]]

    def above(token):
        head = heads[token]
        return None if head is None else kept.index(head) if keep[head] else above(head)

    selected = replace(Tree.from_spans("abcdefg", []), arcs=arcs).select(keep)
    assert selected.arcs == Arcs(tuple(map(above, kept)), selected.tokens)


def test_joined_pieces_have_one_root():
    pieces = {0: Arcs((1, None), ("det", "root")), 3: Arcs((None, 0), ("root", "obj"))}
    assert Arcs.joined(5, pieces, root=3) == Arcs(
        (1, 3, 3, None, 3), ("det", "dep", "dep", "root", "obj")
    )


def test_a_note_mark_hangs_on_the_head_of_the_phrase_that_it_joins():
    tokens = "[1]", "Old", "[2]", "ferries", "[3]", "left", "the", "pier", "."
    arcs = Cleaned.of(Sentence.from_tokens(tokens)).restored(FERRY).arcs
    assert arcs.heads == (5, 3, 3, 5, 5, None, 7, 5, 5)
    assert arcs.relations == ("dep", "amod", "dep", "nsubj", "dep", "root", "det", "obj", "punct")


@pytest.mark.parametrize(
    ("span", "head"), [((0, 6), 2), ((3, 5), 4), ((1, 4), 2), ((3, 6), 4), ((5, 6), 5)]
)
def test_a_spans_head_is_its_free_word(span, head):
    assert head_of(FERRY, span) == head


def test_of_two_free_words_the_one_nearer_to_the_root_is_the_head():
    tree = replace(Tree.from_spans("abcd", []), arcs=Arcs.unlabelled([3, 0, 3, None]))
    assert head_of(tree, (1, 3)) == 2
