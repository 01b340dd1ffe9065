"""The trees that the shipped labellers learn from."""

import random
import re

import pytest

from projects.data.english.copies import Copier, with_whole_compounds
from projects.data.english.penn_trees import Source
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.trees import to_brackets
from spacy_headsup.trees.ud_phrases import labelled_phrases


def phrases(tmp_path, written):
    rows = (word.split("/") for word in written.split())
    lines = (
        f"{n}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for n, (form, tag, head, relation) in enumerate(rows, 1)
    )
    (file := tmp_path / "one.conllu").write_text("".join(lines), "utf-8")
    tree = labelled_phrases(next(read_conllu(file))).tree
    return [f"{node.label} {' '.join(tree.tokens[node.start : node.end])}" for node in tree.nodes]


def test_a_clause_has_its_subject_verb_phrase_and_object_of_a_preposition(tmp_path):
    written = "Cats/NOUN/3/nsubj can/AUX/3/aux sit/VERB/0/root on/ADP/6/case the/DET/6/det "
    assert phrases(tmp_path, written + "mat/NOUN/3/obl ./PUNCT/3/punct") == [
        *("S Cats can sit on the mat .", "NP Cats", "VP can sit on the mat", "VP sit on the mat"),
        *("PP on the mat", "NP the mat"),
    ]


def test_a_conjunction_is_in_no_conjunct_and_a_parted_verb_has_no_phrase(tmp_path):
    written = "saw/VERB/0/root Bo/PROPN/1/nsubj cats/NOUN/1/obj and/CCONJ/5/cc dogs/NOUN/3/conj"
    wanted = ["S saw Bo cats and dogs", "NP Bo", "NP cats and dogs", "NP cats", "NP dogs"]
    assert phrases(tmp_path, written) == wanted


def made(tmp_path, *written, later=False):
    (tmp_path / "written.mrg").write_text("\n".join(written), "utf-8")
    source = Source("written.mrg", 1000, has_later_guidelines=later)
    return source, source.trees(tmp_path)[0]


def rewritten(tmp_path, written, later=False):
    source, [tree] = made(tmp_path, written, later=later)
    return source.gold(tree)


def outline(gold):
    """The tree without its tags."""
    return re.sub(r"\([^ ()]+ ([^ ()]+)\)", r"\1", to_brackets(gold.tree))


def test_articles_parts_are_no_labels_and_compounds_are_joined(tmp_path):
    written = "(HEADING (NP (ADJP (RB well) (HYPH -) (VBN known)) (NNS genes)) (. .))"
    joined = with_whole_compounds(rewritten(tmp_path, written))
    assert to_brackets(joined.tree) == "(NP (JJ well-known) (NNS genes) (. .))"
    assert with_whole_compounds(joined) is None


def test_to_and_quotes_have_the_same_tags_in_every_treebank(tmp_path):
    gold = rewritten(tmp_path, '(PP (IN To) (NP (" ") (NN town) (" ")))')
    assert gold.tree.tags == ("TO", "``", "NN", "''")


WE, EMPTY = "(NP-SBJ (PRP we))", "(-NONE- *T*-1)"


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (
            f"(S {WE} (VP (VBD gave) (NP (PRP her)) (NP (NN tea)) (NP-TMP (NN today))))",
            "(S (NP-SBJ we) (VP gave (NP her) (NP-OBJ tea) (NP-TMP today)))",
        ),
        (
            f"(SBAR (WHNP-1 (WP whom)) (S {WE} (VP (VBD saw) (NP {EMPTY}))))",
            "(SBAR (WHNP-OBJ whom) (S (NP-SBJ we) (VP saw)))",
        ),
        (
            "(S (VP (VB Let) (S (NP-SBJ (PRP him)) (VP (VB go)))))",
            "(S (VP Let (S (NP-OBJ him) (VP go))))",
        ),
        (
            "(S (NP-SBJ (EX There)) (VP (VBZ is) (NP-PRD (NN tea))))",
            "(S (NP There) (VP is (NP-SBJ tea)))",
        ),
        (
            "(SBAR (NP-SBJ (WDT which)) (S (VP (VBD sank))))",
            "(SBAR (WHNP-SBJ which) (S (VP sank)))",
        ),
    ],
)
def test_roles_say_who_does_what(tmp_path, written, wanted):
    assert outline(rewritten(tmp_path, written)) == wanted


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (
            "(NP (NP (QP (CD one) (IN of)) (DT the) (NNS men)) (ADVP (RB here)))",
            "(NP (NP one) (PP of (NP (NP the men) (ADVP here))))",
        ),
        ("(ADJP (ADJP (JJ fond)) (PP (IN of) (NP (NN tea))))", "(ADJP fond (PP of (NP tea)))"),
        (
            "(ADJP (ADJP (JJR older)) (PP (IN than) (NP (PRP us))))",
            "(ADJP (ADJP older) (PP than (NP us)))",
        ),
        (
            "(NP (NP (DT the) (NN wish)) (S (VP (TO to) (VP (VB go)))))",
            "(NP the wish (S (VP to (VP go))))",
        ),
        ("(NP (QP ($ $) (CD 5)))", "(NP $ 5)"),
        (
            "(NP (NP (NN tea)) (-LRB- -LRB-) (REF (NP (NN chai))) (-RRB- -RRB-))",
            "(NP (NP tea) (PRN -LRB- (NP chai) -RRB-))",
        ),
    ],
)
def test_mascs_later_guidelines_are_undone(tmp_path, written, wanted):
    assert outline(rewritten(tmp_path, written, later=True)) == wanted


def test_the_copies_are_written_as_people_write_and_cut_as_spacy_cuts(tmp_path):
    source, trees = made(
        tmp_path,
        f"(S (ADVP (RB Sadly)) (, ,) {WE} (VP (MD ca) (RB n't) (VP (VB repaint) (NP (PRP it)))))",
        "(SQ (VBZ Is) (NP-SBJ (NN e-mail)) (ADJP-PRD (JJ slow)) (. ?))",
    )
    copies = Copier(source, trees, random.Random(0)).copies()
    texts = {gold.sentence.text.lower(): gold for gold in copies}
    assert {"sadly, we cant repaint it", "sadly, we cannot repaint it"} <= set(texts)
    assert any(re.fullmatch(r"\(SQ \(ADVP [Ss]adly\) , .*\?\)", outline(gold)) for gold in copies)
    assert any(gold.tree.tokens[1:4] == ("e", "-", "mail") for gold in copies)
