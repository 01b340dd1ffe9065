import pytest

from spacy_headsup.trees import read_brackets
from spacy_headsup.trees.dialects import functions_of, with_bare_labels
from spacy_headsup.trees.heads import marked_arcs, ruled_arcs


def tree_of(written):
    [(_, tree)] = read_brackets([written])
    return tree


@pytest.mark.parametrize(
    ("head", "written"),
    [
        ("ferry", "(NP (NP (NNP Bo) (POS 's)) (JJ old) (NN ferry))"),
        ("ferry", "(NP (NP (DT the) (NN ferry)) (PP (IN to) (NP (NNP Hull))))"),
        ("Ada", "(NP (NNP Dr.) (NNP Ada) (NNP Okafor))"),
        ("Bridge", "(NP (NNP Tower) (NNP Bridge))"),
        ("cats", "(NP (NNS cats) (CC and) (NNS dogs))"),
        ("flags", "(NP (JJ red) (CC and) (JJ white) (NNS flags))"),
        ("dawn", "(PP (ADVP (RB just)) (IN before) (NP (NN dawn)))"),
        ("left", "(S (NP (PRP It)) (VP (VBZ has) (RB not) (VP (VBN left))) (. .))"),
        ("founded", "(VP (VBD co) (HYPH -) (VBD founded) (NP (PRP it)))"),
        ("old", "(S (NP-SBJ (PRP It)) (VP (VBZ is) (ADJP-PRD (RB very) (JJ old))))"),
        ("old", "(S (NP (PRP It)) (VP (VBZ is) (ADJP (JJ old))))"),
        ("seems", "(VP (VBZ seems) (ADJP-PRD (JJ old)))"),
        ("is", "(S (NP (EX There)) (VP (VBZ is) (NP-SBJ (NN tea))))"),
        ("Where", "(SBARQ (WHADVP (WRB Where)) (SQ (VBZ is) (NP-SBJ (PRP it))) (. ?))"),
        ("sank", "(SBAR (IN because) (S (NP (PRP it)) (VP (VBD sank))))"),
        ("came", "(S (S (NP (PRP We)) (VP (VBD came))) (CC and) (S (VP (VBD saw))))"),
        ("Hafen", "(PP (ADP im) (NP (ADJ alten) (NOUN Hafen)))"),
        ("港", "(PP (NP (NOUN 港)) (ADP を))"),
        ("出", "(S (NP (NOUN 船)) (VP (VP (VERB 出)) (AUX た)))"),
    ],
)
def test_the_rules_choose_the_word_with_the_meaning(head, written):
    tree = with_bare_labels(tree_of(written))
    assert tree.tokens[ruled_arcs(tree).heads.index(None)] == head


def test_a_treebanks_marks_overrule_the_rules():
    tree = tree_of("(PP (IN-HD before) (NP (DT the) (NN dawn)))")
    assert marked_arcs(tree).heads == (None, 2, 0)
    assert marked_arcs(tree_of("(PP-TMP (IN before) (NP (NN dawn)))")) is None


def test_function_tags_are_read_without_indices_and_features():
    labels = "NP-LOC-PRD-1", "NP=2", "-LRB-", "NP-SB##case=nom##", "NP-OB1;*"
    assert list(map(functions_of, labels)) == [("LOC", "PRD"), (), (), ("SB",), ("OB1",)]
