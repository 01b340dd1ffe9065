"""A Tree goes into a Doc and comes back, and a command gets the same without reading the Doc."""

from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_headsup.models.networks import SmallModel
from spacy_headsup.pipeline.codec import PlacedTree, read_group, read_trees, store_trees
from spacy_headsup.trees import Arcs, Node, Tree

NAME = "headsup_parser"
TEXTS = ["Die Fähre[1] hat  den Hafen verlassen. Sie sank.", "", "!?", "The ferry has left."]


def small(language, **config):
    nlp = spacy.blank(language)
    return nlp, nlp.add_pipe(NAME, config={"method": "small", "labels": True, **config})


def test_a_tree_with_relations_survives_a_docbin():
    tree = Tree(
        tokens=("Ferries", "sink", "."),
        nodes=(Node(0, 3, "S"), Node(0, 1, "NP", 0.5, ("SBJ",))),
        tags=("NNS", "VBP", "."),
        arcs=Arcs((1, None, 1), ("nsubj:pass", "root", "dep")),
    )
    doc = Doc(spacy.vocab.Vocab(), ["Ferries", "\n", "sink", "."])
    store_trees(doc, [placed := PlacedTree(tree, (0, 2, 3), shows_functions=True)], "mine", "my_")
    [doc] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab())
    [read] = read_trees(doc, "my_")
    assert read == placed and read.shows_functions
    store_trees(doc, [replace(placed, tree=replace(tree, arcs=None))], "mine", "my_")
    assert read_trees(doc, "my_")[0].tree.arcs is None


@pytest.mark.parametrize(
    ("language", "config", "place"),
    [
        ("de", {}, None),
        ("en", {"min_confidence": 0.9}, None),
        ("en", {"labels": False}, "first"),
        ("en", {}, "first"),
        ("en", {"keep_tags": True}, "first"),
        ("en", {"labels": False}, "last"),
    ],
)
@pytest.mark.filterwarnings("ignore:The pipeline's language")
def test_the_parser_hands_over_the_trees_that_its_docs_hold(language, config, place):
    nlp, parser = small(language, **config)
    if place:
        tagger = nlp.add_pipe("attribute_ruler", **{place: True})
        tagger.add([[{"LOWER": "ferry"}]], {"TAG": "MINE"})
    parsed = parser.parsed(nlp, list(map(nlp.make_doc, TEXTS)))
    wanted = [read_group(doc.spans["constituents"]) for doc in nlp.pipe(TEXTS)]
    assert [trees for _, trees in parsed] == wanted
    assert [read_group(doc.spans["constituents"]) for doc, _ in parsed] == wanted
    assert (wanted[0][0].tree.arcs is not None) == config.get("labels", True)


def test_a_doc_says_whether_its_parser_was_taught():
    nlp, parser = small("de")
    with pytest.raises(ValueError, match="SBAR is one of the English model's names"):
        nlp(TEXTS[0])._.search("SBAR < NP")
    model = parser.core().parts.get(SmallModel)
    parser.learned = parser.learned.plus(model.redesigned(is_distilled=True))
    assert list(nlp(TEXTS[0])._.search("SBAR < NP")) == []


def test_a_long_sentences_root_is_that_of_its_best_piece():
    """The same words are the root, whichever piece they are in."""
    nlp, _ = small("de")
    clause, names = ["Die", "Fähre", "hat", "den", "Hafen", "verlassen"], ["und", "Äpfel"] * 28
    for words in ([*clause, *names[:52], ";", *names], [*names, ";", *clause, *names[:52]]):
        doc = nlp(Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1)))
        assert [token.text for token in doc if token._.grammar_head == token] == ["verlassen"]
