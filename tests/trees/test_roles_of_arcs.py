"""Roles from relations, also where a model's arcs and phrases disagree."""

from dataclasses import replace

import pytest

from spacy_headsup.trees import Arcs, read_brackets, to_brackets
from spacy_headsup.trees.heads import with_roles_of_arcs


def tree_of(brackets, arcs):
    """An arc is a relation and its head's number, counted from 1."""
    [(_, tree)] = read_brackets([brackets])
    relations, heads = zip(*(arc.split("/") for arc in arcs.split()), strict=True)
    return replace(tree, arcs=Arcs(tuple(int(h) - 1 if int(h) else None for h in heads), relations))


def roles(brackets, arcs):
    tree = with_roles_of_arcs(tree_of(brackets, arcs))
    return [
        (node.label, *node.functions, " ".join(tree.tokens[node.start : node.end]))
        for node in tree.nodes
        if node.functions
    ]


def test_the_widest_phrase_of_a_word_has_its_role():
    found = roles(
        "(S (NP (NP (PROPN Al)) (CCONJ and) (NP (PROPN Bo))) (VP (VERB got) (NP (NOUN tea))))",
        "nsubj:pass/4 cc/3 conj/1 root/0 obj/4",
    )
    assert found == [("NP", "SBJ", "Al and Bo"), ("NP", "OBJ", "tea")]


@pytest.mark.parametrize(
    ("relation", "role"),
    [
        ("acl:relcl", "REL"),
        ("acl", "CMP"),
        ("ccomp", "CMP"),
        ("xcomp", "CMP"),
        ("advcl", "ADV"),
        ("csubj", "SBJ"),
    ],
)
def test_a_clause_has_a_role_by_its_relation(relation, role):
    found = roles("(S (X a) (S (SCONJ that) (S (VP (VERB left)))))", f"root/0 mark/3 {relation}/1")
    assert found == [("S", role, "that left")]


@pytest.mark.parametrize(("tag", "role"), [("SCONJ", "REL"), ("ADP", "CMP")])
def test_after_a_plain_acl_only_a_postposition_makes_a_complement(tag, role):
    found = roles(f"(NP (S (VP (VERB a)) ({tag} b)) (NOUN c))", "acl/3 mark/1 root/0")
    assert found == [("S", role, "a b")]


def test_a_phrase_that_cannot_have_a_role_passes_it_down_or_drops_it():
    found = roles(
        "(S (VERB eat) (VP (NP (NOUN fish)) (ADV now)) (NP (NOUN later)))",
        "root/0 obj/1 advmod/1 advcl/1",
    )
    assert found == [("NP", "OBJ", "fish")]


def test_a_phrase_with_two_free_words_has_the_role_of_the_higher():
    found = roles("(S (NP (ADV so) (NOUN men)) (X eat) (X far))", "advmod/4 nsubj/3 root/0 obj/3")
    assert found == [("NP", "SBJ", "so men")]


def test_a_tree_without_relations_keeps_its_roles():
    tree = tree_of("(S (NP (X a)) (X b))", "dep/2 dep/0")
    tree = replace(tree, nodes=(tree.nodes[0], tree.nodes[1]._replace(functions=("SBJ",))))
    for given in (tree, replace(tree, arcs=None)):
        assert "NP-SBJ" in to_brackets(with_roles_of_arcs(given), functions=True)


def test_learnt_roles_stay_and_the_arcs_give_only_the_others():
    tree = tree_of("(S (NP (X a)) (X b) (NP (X c)))", "nsubj/2 root/0 obj/2")
    given = zip(tree.nodes, [("SBJ",), ("TMP",), ()], strict=True)
    tree = replace(tree, nodes=tuple(node._replace(functions=roles) for node, roles in given))
    found = with_roles_of_arcs(tree, learnt={"TMP", "OBJ"})
    assert [node.functions for node in found.nodes] == [(), ("TMP", "SBJ"), ()]
