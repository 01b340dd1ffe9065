import pytest

from spacy_headsup import PatternError
from spacy_headsup.queries.patterns import Pattern, Searcher
from spacy_headsup.trees import Node, Tree
from tests.relation_support import COSTS, DENIED

TREES = [DENIED, Tree(("*",), (Node(0, 1, "S"),), (":",)), COSTS]


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("NP{nsubj}", "The mayor|she|Ann 's map of Rome"),
        ("{obl}", "on Monday"),
        ("NP{obl}", "Monday"),
        ("NN|NNP{obj|nmod}", "offer|Ann|Rome"),
        ("NP {nmod:poss}", "Ann 's"),
        ("VBD{ROOT}", "denied"),
        ('mayor{"nsubj"}', "mayor"),
        ("VP < NP{obj}=a !< PRT", "costs $ 5"),
        ("NP <... {{det}; NN{obj}}", "the offer"),
        ("NP < DT == !NP{nsubj}", "the offer"),
        ("S < NP=a : =a{nsubj} > SBAR", "she had turned down the offer on Monday"),
        ("{nsubj:pass}", ""),
    ],
)
def test_a_node_has_its_head_words_relation(pattern, wanted):
    hits = Searcher(Pattern(pattern)).find(TREES)
    words = (TREES[hit.tree].tokens[slice(*hit.node.span(TREES[hit.tree]))] for hit in hits)
    assert "|".join(map(" ".join, words)) == wanted


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        ("NP{dobj}", "dobj is no relation"),
        ("NP{}", "relation is missing"),
        ("NP{obj", "} is missing"),
    ],
)
def test_a_wrong_relation_is_an_error(pattern, problem):
    with pytest.raises(PatternError, match=problem):
        Pattern(pattern)


def test_trees_without_relations_are_refused():
    with pytest.raises(PatternError, match=r"'Dogs bark'\.\.\. has none"):
        Searcher(Pattern("!{obj}")).find([DENIED, Tree.from_spans(["Dogs", "bark"], ())])
