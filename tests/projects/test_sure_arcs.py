"""The arcs that English trees of phrases teach."""

from dataclasses import replace

import pytest

from projects.data.english.lessons import penn_tagged_trees
from projects.data.english.sure_arcs import reads_one_way, sure_arcs, with_sure_arcs
from projects.recipes.common.shards import example_of, read_examples, write_shard
from spacy_headsup.trees import Arcs
from spacy_headsup.trees.dialects import with_bare_labels
from tests.projects.test_label_data import made

ORDER = "(S (VP (VB Pack) (NP (NNS plates)) (PP (IN in) (NP (JJ dry) (NN straw)))) (. .))"


def lesson(tmp_path, written):
    source, [tree] = made(tmp_path, written)
    return with_sure_arcs(source.finished(source.gold(tree)))


def taught(example):
    tokens = example.sentence.tokens
    return ", ".join(f"{tokens[at]} {name} {tokens[head]}" for at, head, name in example.arcs())


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (ORDER, "Pack root Pack, plates obj Pack, in case straw, dry amod straw, straw obl Pack"),
        (
            "(SQ (VBD Did) (NP-SBJ (DT the) (NN roof)) (VP (VB leak)) (. ?))",
            "Did aux leak, the det roof, roof nsubj leak, leak root leak",
        ),
        (
            "(NP (NP (PRP$ her) (NN tea) (NN cup)) (PP (IN from) (NP (NNP Delft))))",
            "her nmod:poss cup, tea compound cup, from case Delft, Delft nmod cup",
        ),
        (
            "(S (NP-SBJ (NNS Roofs)) (VP (VBD were) (VP (VBN mended))))",
            "were aux:pass mended, mended root mended",
        ),
        # Its head is in doubt, its only object may be an indirect one, and a copula hides the verb.
        ("(S (NP-SBJ (NNP Ada) (NNP Park)) (VP (VBD told) (NP (PRP us))))", "told root told"),
        ("(S (NP-SBJ (NNS Aims)) (VP (VBP are) (S-PRD (VP (TO to) (VP (VB win))))))", ""),
    ],
)
def test_only_the_sure_arcs_are_taught_also_from_a_shard(tmp_path, written, wanted):
    example = example_of(lesson(tmp_path, written))
    write_shard(file := tmp_path / "a.bz2", [example])
    assert taught(example) == taught(read_examples(file)[0]) == wanted


def test_a_parse_whose_arcs_take_the_verb_for_a_noun_reads_two_ways(tmp_path):
    tree = with_bare_labels(lesson(tmp_path, ORDER).with_functions)
    as_noun = Arcs((1, None, 4, 4, 1, 1), ("compound", "root", "case", "amod", "nmod", "punct"))
    assert reads_one_way(replace(tree, arcs=sure_arcs(tree)))
    assert not reads_one_way(replace(tree, arcs=as_noun))


def test_a_dependency_treebank_teaches_penns_tags(tmp_path):
    rows = "1-2 gonna _ _ _ _ _ _ _ _", "1 gon _ VERB VBG _ 0 root _ _", "2 na _ X _ _ 1 dep _ _"
    rows += "3 to _ ADP IN _ 4 case _ _", "4 Rome _ PROPN NNP _ 1 obl _ _"
    (file := tmp_path / "a.conllu").write_text("\n".join(rows).replace(" ", "\t"), "utf-8")
    assert next(penn_tagged_trees(file)).tree.tags == ("VBG", "XX", "TO", "NNP")
