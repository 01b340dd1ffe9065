"""The trees that the shipped labellers learn from."""

from projects.labels.penn_trees import in_penn_labels, with_whole_compounds
from projects.labels.ud_phrases import labelled_phrases
from spacy_headsup.corpus.dependencies import read_dependencies
from spacy_headsup.trees import to_brackets
from spacy_headsup.trees.treebank import gold_from_nltk


def phrases(tmp_path, written):
    rows = (word.split("/") for word in written.split())
    lines = (
        f"{n}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for n, (form, tag, head, relation) in enumerate(rows, 1)
    )
    (file := tmp_path / "one.conllu").write_text("".join(lines), "utf-8")
    tree = labelled_phrases(next(read_dependencies(file))).tree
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


def test_articles_parts_are_no_labels_and_compounds_are_joined():
    written = "(HEADING (NP (ADJP (RB well) (HYPH -) (VBN known)) (NNS genes)) (. .))"
    [gold] = map(in_penn_labels, gold_from_nltk([written]))
    joined = with_whole_compounds(gold)
    assert to_brackets(joined.tree) == "(NP (JJ well-known) (NNS genes) (. .))"
    assert with_whole_compounds(joined) is None


def test_to_has_one_tag_in_every_treebank():
    [gold] = map(in_penn_labels, gold_from_nltk(["(PP (IN To) (NP (NN town)))"]))
    assert gold.tree.tags == ("TO", "NN")
