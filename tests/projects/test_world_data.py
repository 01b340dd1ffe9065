"""The trees that the multilingual models learn from."""

import pytest

from projects.data.world.tokens import on_spacy_tokens, without_marks
from projects.data.world.treebanks import TuningFile
from projects.reports.everyday import checked_heads
from projects.reports.multilingual import heads_of
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.trees import read_brackets, to_brackets
from spacy_headsup.trees.ud_phrases import labelled_phrases

FRENCH = """1 Jean-Luc PROPN 2 nsubj, 2 lit VERB 0 root, 3 Hugo PROPN 2 obj, 4-5 au _ _ _,
    4 à ADP 6 case, 5 le DET 6 det, 6 port NOUN 2 obl, 7 . PUNCT 2 punct"""


@pytest.fixture
def read(tmp_path):
    def read(*sentences):
        blocks = (
            "".join(
                "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(*row.split())
                for row in rows.split(",")
            )
            for rows in sentences
        )
        (file := tmp_path / "some.conllu").write_text("\n".join(blocks), "utf-8")
        return list(read_conllu(file))

    return read


def written(tree):
    return to_brackets(labelled_phrases(tree).with_functions)


def test_a_tree_moves_to_spacys_tokens_and_loses_its_marks(read):
    [tree] = read(FRENCH)
    assert "(PP (ADP à) (NP (DET le) (NOUN port)))" in written(tree)
    moved, rest = on_spacy_tokens(tree, "en"), "(PP (ADP au) (NP (NOUN port))))"
    assert written(moved) == (
        "(S (NP-SBJ (PROPN Jean) (PUNCT -) (PROPN Luc)) (VP (VERB lit) (NP-OBJ (PROPN Hugo)) "
        f"{rest} (PUNCT .))"
    )
    bare = without_marks(moved, capitals=False)
    assert bare.sentence.text == "jean luc lit hugo au port"
    assert bare.tree.arcs.heads == (2, 0, None, 2, 5, 2)


def test_only_the_widest_phrase_of_a_subject_has_the_role(read):
    words = "1 Al PROPN 4 nsubj, 2 and CCONJ 3 cc, 3 Bo PROPN 1 conj, 4 left VERB 0 root"
    assert written(*read(words)) == (
        "(S (NP-SBJ (NP (PROPN Al)) (CCONJ and) (NP (PROPN Bo))) (VP (VERB left)))"
    )


def test_no_copy_of_a_held_out_tree_is_learnt_from(read):
    file = TuningFile("fr", True, read(*(FRENCH.replace("Hugo", f"h{n}") for n in range(100))))
    held, learnt = (
        {word for gold in part for word in gold.tree.tokens if word[0] == "h"}
        for part in (file.held_out(), file.lessons())
    )
    assert (len(held), len(learnt), held & learnt) == (20, 80, set())
    assert {"au", "à", "lit"} <= {word for gold in file.lessons() for word in gold.tree.tokens}


def test_a_wrong_head_is_counted_and_a_phrase_that_is_no_subtree_is_not(read):
    [gold] = read("1 old ADJ 2 amod, 2 men NOUN 3 nsubj, 3 eat VERB 0 root, 4 fish NOUN 3 obj")
    [(_, tree)] = read_brackets(["(S (NP (NOUN old) (ADJ men)) (VP (VERB eat) (NOUN fish)))"])
    assert checked_heads(heads_of(tree), gold) == [True, False]
