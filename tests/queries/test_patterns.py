import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import tgrep

from spacy_headsup import HeadsupError, PatternError
from spacy_headsup.queries.patterns import Pattern
from spacy_headsup.trees import Tree, read_brackets, read_treebank, to_nltk
from tests.support import DEMO_TREES

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
PATTERNS = [
    *("NP < PP", "VP << SBAR", "S !< NP", "/^VB/ $. NP", "PP > VP <, (IN < of|in)"),
    *("NP <- /^NN/ !>> PP", "DT . JJ", 'i@"the"', "@ C S; @C=s < (VP <1 MD) : =s < NP", "__ <: __"),
]


def assert_as_nltk(pattern, trees):
    """Return the number of matches."""
    parented = [nltk.ParentedTree.convert(to_nltk(tree)) for tree in trees]
    compiled, count = Pattern(pattern), 0
    for tree, wanted in zip(trees, tgrep.tgrep_nodes(pattern, parented), strict=True):
        found = [list(tree.tokens[slice(*node.span)]) for node, _ in compiled.find(tree)]
        assert found == [[own] if isinstance(own, str) else own.leaves() for own in wanted]
        count += len(found)
    return count


@pytest.fixture(scope="module")
def masc(shared_data):
    treebank = read_treebank(shared_data / "en_masc" / "test.mrg")
    return [gold.tree for gold in treebank.scorable(sample=300)]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_matches_in_masc_are_nltks(masc, pattern):
    assert assert_as_nltk(pattern, masc) > 0


def test_words_tags_and_phrases_all_match():
    trees = [gold.tree for gold in read_treebank(DEMO_TREES).trees]
    assert assert_as_nltk("__", trees) == sum(len(own.nodes) + 2 * len(own) for own in trees)


def test_a_name_can_be_bound_to_any_node():
    [(_, tree)] = read_brackets(["(S (NP (PRP I)) (VP (VBD saw) (NP (PRP it))))"])
    assert [node.span for node, _ in Pattern("NP=n , (/^V/=v $. =n)").find(tree)] == [(2, 3)]


def test_a_match_in_a_chain_is_its_own_node():
    [(_, tree)] = read_brackets(["(S (SBAR (S (VP (VB Go)))) (. .))"])
    [hit] = Pattern("S > SBAR").find(tree)
    assert [node.label for node in tree.subtree(hit.number).nodes] == ["S", "VP"]


@pytest.mark.parametrize(
    ("pattern", "place", "problem"),
    [
        ("NP <", 3, "missing after this"),
        ("NP < (PP", 3, "closing bracket"),
        ("NP < PP)", 7, "never opened"),
        ("NP VP", 3, "between two nodes"),
        ("NP <<< PP", 3, "<<<"),
        ("NP < /(/", 5, "missing"),
        ("NP < PRP$", 8, "double quotes"),
        ("NP < @A", 5, "@A is not defined"),
        ("NP < =n", 5, "=n is not defined"),
        ("", 0, "needs a node"),
    ],
)
def test_a_bad_pattern_is_pointed_at(pattern, place, problem):
    with pytest.raises(PatternError, match=problem) as caught:
        Pattern(pattern)
    assert str(caught.value).splitlines()[-2:] == [f"  {pattern}", f"  {' ' * place}^"]


@given(st.lists(st.sampled_from([*'<>$.,!|&()[]/"@=:; *', "NP", "S", "i@", "N("]), max_size=7))
def test_any_pattern_works_or_gets_a_message(parts):
    [(_, tree)] = read_brackets(["(S (NP (PRP I)) (VP (VBD left)))"])
    try:
        assert all(node.end <= 2 for node, _ in Pattern("".join(parts)).find(tree))
    except PatternError as error:
        assert str(error).endswith("^")


@pytest.mark.parametrize(
    ("pattern", "labels", "function_tags"),
    [
        *[(own, True, False) for own in ("NP", "/^VB/ < go", '"PRP$"', "-LRB-", "@ N /^NN/; @N")],
        *[(own, False, False) for own in ("X << ferry", "X < (XX < I)", "Paris", r"/^\W/", "*=A")],
        *[(own, True, True) for own in ("NP-SBJ < PRP", "-NONE-", "/-TMP/", 'NP << "*T*-1"')],
    ],
)
def test_what_a_pattern_names(pattern, labels, function_tags):
    own = Pattern(pattern)
    assert (own.names_labels, own.names_function_tags) == (labels, function_tags)


def test_a_tree_too_deep_for_nltk_gets_a_message():
    deep = Tree.from_spans(["a"] * 3000, [(n, 3000) for n in range(2999)])
    assert sum(1 for _ in Pattern("X < X").find(deep)) == 2998
    with pytest.raises(HeadsupError, match="cannot search the tree"):
        list(Pattern("X << b").find(deep))
