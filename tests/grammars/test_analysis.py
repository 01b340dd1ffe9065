import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from spacy_headsup.grammars import GrammarError, analyse, parse, sample
from spacy_headsup.grammars.latent import nearest_sentences, subtree_axes
from spacy_headsup.render.grammar_report import summary_text, write_report
from spacy_headsup.trees import GoldTree, Node, Tree
from tests.grammar_support import known_grammar, sentence, untrained

LABELS = "S", "NP", "VP", "PP", "D", "N", "V", "P", "NAME"


def as_gold(tree):
    names = dict(zip(known_grammar().symbols, LABELS, strict=True))
    nodes = tuple(node._replace(label=names.get(node.label, node.label)) for node in tree.nodes)
    named = replace(tree, nodes=nodes, tags=tuple(names.get(tag, tag) for tag in tree.tags))
    return GoldTree(named, (True,) * len(tree), (True,) * len(tree))


@pytest.fixture(scope="module")
def gold():
    return [as_gold(tree) for tree in sample(known_grammar(), 40, max_words=5)]


def test_the_true_grammar_scores_100_on_its_unambiguous_sentences(gold):
    analysis = analyse(known_grammar(), gold)
    figures = analysis.figures()
    assert [figures[k] for k in ("sentence_f1", "preterminal_accuracy", "rule_accuracy")] == [
        100
    ] * 3
    noun_phrase, determiner = analysis.nonterminals[1], analysis.preterminals[0]
    assert (noun_phrase.label, determiner.label) == ("NP", "D")
    assert noun_phrase.expansions[0] == ("T-0 T-1", pytest.approx(0.85))
    assert noun_phrase.phrases[0][0].startswith("the ")
    assert determiner.expansions[0] == ("the", pytest.approx(0.7))
    assert analysis.neighbours == analysis.subtrees == []


def test_the_parses_never_see_the_gold_brackets_or_tags(gold):
    blank = [replace(g, tree=Tree.from_spans(g.tree.tokens, [])) for g in gold]
    first, second = (analyse(untrained(), trees).samples for trees in (gold, blank))
    assert [tree for _, tree in first] == [tree for _, tree in second]


def test_only_a_compound_pcfg_has_neighbours(gold):
    query = sentence("bo saw a zebra")
    analysis = analyse(untrained("compound"), gold, queries=[query])
    assert [(n.sentence, len(n.nearest)) for n in analysis.neighbours] == [(query.text, 5)]
    assert "upper bound" in summary_text(analysis)
    with pytest.raises(GrammarError, match="has no z"):
        analyse(known_grammar(), gold, queries=[query])


def test_neighbours_are_by_cosine_without_the_sentence_itself():
    z = np.array([[1.0, 0], [9, 1], [0.9, 0.9], [-1, 0]])
    found = nearest_sentences("a", z[0], list("abcd"), z, count=2)
    assert [text for text, _ in found.nearest] == ["b", "c"]


def test_a_subtrees_phrases_are_ordered_along_the_direction_of_most_variance():
    nouns = ["dog", "cat", "boat", "hill"]
    trees = parse(known_grammar(), [sentence(f"ada saw the {noun} .") for noun in nouns])
    z = np.array([[0.1, 5], [0.0, -5], [0.3, 1], [0.2, -1]])
    axes = {axis.subtree: axis for axis in subtree_axes(trees, z, count=1)}
    axis = axes["(NT-2 (T-2 _) (NT-1 (T-0 _) (T-1 _)))"]
    assert sorted(axis.low + axis.high) == ["saw the cat", "saw the dog"]


def test_the_report_keeps_the_treebanks_text_as_text(tmp_path):
    tokens, label = ("<script>x", "$a$", "猫&\x01"), "<b>$\\oops$"
    odd = as_gold(Tree(tokens, (Node(0, 3, label), Node(1, 3, label)), (label,) * 3))
    page = write_report(analyse(untrained("compound"), [odd]), tmp_path).read_text("utf-8")
    assert "<script>" not in page and "<b>" not in page and "&lt;script&gt;x" in page
    for name in ("nonterminals", "preterminals", "sample-1"):
        assert label in ElementTree.parse(tmp_path / f"{name}.svg").getroot().itertext()
    assert len(json.loads((tmp_path / "analysis.json").read_text("utf-8"))["preterminals"]) == 12
