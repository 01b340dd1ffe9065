from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_headsup import HeadsupWarning, PatternError
from spacy_headsup.queries.forest import Forest
from spacy_headsup.queries.patterns import Pattern, Searcher, names
from spacy_headsup.trees import Arcs, Tree, read_brackets, read_treebank
from tests.queries.plain_matcher import RELATIONS, patterns, plain

LEAVES = st.sampled_from(["(DT a)", "(NN a)", "(NN b)", "(VB b)", "(CC a)"])
BRACKETS = st.recursive(
    LEAVES,
    lambda below: st.builds(
        lambda label, children: f"({label} {' '.join(children)})",
        st.sampled_from(["NP", "VP", "S"]),
        st.lists(below, min_size=1, max_size=3),
    ),
    max_leaves=6,
)
SENTENCE = "(S (NP (DT a) (NN b)) (VP (VB b) (NP (NP (DT a) (DT a) (NN a)) (CC a) (NP (NN b)))))"


def tree_of(text):
    [(_, tree)] = read_brackets([text])
    return tree


def found(pattern, text, **options):
    tree = tree_of(text)
    hits = Searcher(Pattern(pattern), **options).find([tree])
    return [" ".join(tree.tokens[slice(*hit.node.span(tree))]) for hit in hits]


def assert_as_plain(text, solutions, trees):
    def described(number, node):
        return number, node.start, node.end, node.label

    def placed(number, place):
        label = trees[number].tokens[place.index] if place.kind == 3 else place.label(trees[number])
        return number, *place.span(trees[number]), label

    nodes = ((at, node) for at, tree in enumerate(trees) for node in plain(tree).everything())
    wanted = [(at, node, ways) for at, node in nodes if (ways := list(solutions(node, {})))]
    hits = Searcher(Pattern(text)).find(trees)
    assert [placed(hit.tree, hit.node) for hit in hits] == [described(at, n) for at, n, _ in wanted]
    for hit, (at, _, ways) in zip(hits, wanted, strict=True):
        named = {name: placed(at, place) for name, place in hit.named.items()}
        assert named in [{k: described(at, v) for k, v in way.items() if k != "%"} for way in ways]
    return len(hits)


@settings(max_examples=400)
@given(patterns(), st.lists(BRACKETS, min_size=1, max_size=2))
def test_the_matches_and_their_names_are_the_plain_matchers(pattern, brackets):
    assert_as_plain(*pattern, [tree_of(f"(S {text})") for text in (*brackets, SENTENCE)])


@pytest.mark.parametrize("sign", RELATIONS)
def test_each_relation_links_the_pairs_that_its_definition_does(sign):
    trees, total = [tree_of(SENTENCE)] * 2, 0
    for label in ("NP", "VP", "DT", "NN", "a", "b"):

        def solutions(node, _, label=label):
            return [{"other": other} for other in RELATIONS[sign](node) if other.label == label]

        total += assert_as_plain(f"__ {sign} {label}=other", solutions, trees)
    assert total


@pytest.mark.filterwarnings("ignore:.*look like traces")
def test_the_counts_are_those_of_tregex(shared_data):
    folder = shared_data.parent / "inputs" / "tregex"
    forest = Forest([gold.with_functions for gold in read_treebank(folder / "trees.mrg").trees])
    rows = [line.split("\t") for line in (folder / "counts.tsv").read_text().splitlines()]
    counts = {text: len(Searcher(Pattern(text)).find_in(forest)) for _, text in rows}
    assert len(rows) == 70 and counts == {text: int(count) for count, text in rows}


TAGGED = "(S (NP-SBJ-1 (PRP$ Our) (NN cat)) (VP (VBD ran) (NP-LOC-PRD (NN Home))) (. .))"


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ('NP < "PRP$"', ["Our cat"]),
        ('NN < i@"home"', ["Home"]),
        (r"/^\p{Lu}\p{Ll}/", ["Our", "Home"]),
        ("NP <' NN >>' VP", ["Home"]),
        ("NP <... { __ ; NN < cat }", ["Our cat"]),
        ("NP <... { NN }", ["Home"]),
        ("S > _ROOT_", ["Our cat ran Home ."]),
        ("VBD < ran || NN < cat", ["cat", "ran"]),
        ("(VBD < ran) | (NN < cat)", ["cat", "ran"]),
        ("VP < (VBD < sat || NP < NN)", ["ran Home"]),
        ("NP (> VP | > PP)", ["Home"]),
        ("NP<NN$+VP", ["Our cat"]),
        ("NP-SBJ $+ (VP < NP)", ["Our cat"]),
        ("NP-PRD", ["Home"]),
        ("/SBJ/", ["Our cat"]),
        ("@/SBJ/", []),
        ("NP=a : (@~a !== =a)", ["Our cat", "Home"]),
    ],
)
def test_spellings(pattern, wanted):
    assert found(pattern, TAGGED) == wanted


def test_labels_can_be_seen_only_as_written_or_only_bare():
    each = ("NP", "@NP", "NP-SBJ-1")
    assert [len(found(name, TAGGED, labels="written")) for name in each] == [0, 2, 1]
    assert [len(found(name, TAGGED, labels="bare")) for name in each] == [2, 2, 0]


def test_a_trees_arcs_overrule_the_rules_and_other_labels_get_a_warning():
    bare = tree_of("(X (X (XX a) (XX b)) (XX c) (XX .))")
    trees = [bare, replace(bare, arcs=Arcs.unlabelled([1, 2, None, 2]))]
    with pytest.warns(HeadsupWarning, match="head rules"):
        hits = Searcher(Pattern("X")).find(trees, with_head_words=True)
    assert [hit.head_word.index for hit in hits] == [0, 0, 2, 1]
    with pytest.warns(HeadsupWarning, match="head rules"):
        assert [hit.tree for hit in Searcher(Pattern("X <<# c")).find(trees)] == [1]


def test_a_treebanks_head_child_is_collinss_and_its_head_word_is_ours():
    tree = tree_of("(VP (VBD was) (ADVP-TMP (RB then)) (PP-LOC-PRD=2 (IN at) (NP (NN sea))))")
    [hit] = Searcher(Pattern("VP <# VBD")).find([tree], with_head_words=True)
    assert tree.tokens[hit.head_word.index] == "sea"


@pytest.mark.parametrize(
    ("pattern", "place", "problem"),
    [
        ("NP <", 3, "missing after this"),
        ("NP < (PP", 5, "never closed"),
        ("NP < PP)", 7, "never opened"),
        ("NP VP", 3, "between two nodes"),
        ("NP <<<< PP", 3, "missing after this"),
        ("NP < /(/", 5, "regular expression is wrong"),
        ("NP < /a", 5, "never closed"),
        ("NP < PRP$", 8, "double quotes"),
        ("NP < =n", 5, "n is not defined"),
        ("NP < ~n", 5, "n is not defined"),
        ("NP <0 DT", 3, "counted from 1"),
        ("/a/#1%x", 3, "no group 1"),
        ("NP <+(NP=a) DT", 3, "no names"),
        ("NP < DT |", 8, "missing after this"),
        ("/(a{999}){999}/", 0, "counted repeats"),
        ("(" * 50 + "NP" + ")" * 50, 40, "nested at most"),
        ("", 0, "needs a node"),
    ],
)
def test_a_bad_pattern_is_pointed_at(pattern, place, problem):
    with pytest.raises(PatternError, match=problem) as caught:
        Pattern(pattern)
    assert str(caught.value).splitlines()[-2:] == [f"  {pattern}", f"  {' ' * place}^"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*'<>$.,!?|&()[]{}/"@=~:;#%+- 1', "NP", "i@", "<..."]), max_size=8))
def test_any_pattern_works_or_gets_a_message(parts):
    try:
        assert all(found("NP" + "".join(parts), SENTENCE))
    except PatternError as error:
        assert str(error).endswith("^")


def test_the_longest_and_deepest_patterns_run():
    assert found("NP=a" + " == =a" * 330, "(NP (NN b))") == ["b"]
    assert found("__=a " + "$ (__ " * 39 + "== =a" + ")" * 39, "(NP (NN b))") == []
    with pytest.raises(PatternError, match="at most 2,000"):
        Pattern("NP" + " < DT" * 400)


def test_what_would_stall_is_stopped(monkeypatch):
    monkeypatch.setattr(names, "_FIRST_SECONDS", 0.05)
    with pytest.raises(PatternError, match="takes too long"):
        found("/^(a|aa)+$/", f"(S (NN {'a' * 80}b))")
    monkeypatch.setattr("spacy_headsup.queries.patterns.pattern.FIRST_STEPS", 10)
    bound = " ".join(f": __={name}" for name in "abcdef")
    with pytest.raises(PatternError, match="too many ways"):
        found(f"S {bound} [{' '.join(f'== ={name}' for name in 'abcdef')} < =a]", SENTENCE)


def test_a_very_deep_tree_is_searched():
    deep = Tree.from_spans(["a"] * 2999 + ["b"], [(n, 3000) for n in range(2999)])
    for pattern, count in [("X << b", 2999), ("a .. b", 2999)]:
        assert len(Searcher(Pattern(pattern)).find([deep])) == count


@pytest.mark.parametrize(
    ("pattern", "labels", "function_tags", "traces"),
    [
        *[
            (text, True, False, False)
            for text in ("NP", "/^VB/ < go", '"PRP$"', "-LRB-", "NOUN", "NP|X")
        ],
        *[
            (text, False, False, False)
            for text in (
                "X << NASA",
                "X < (XX < TO)",
                "NASA",
                r"/^\W/",
                "__=NP",
                "/^[A-Z]/",
                "COVID-19",
            )
        ],
        *[(text, True, True, False) for text in ("NP-SBJ < PRP", "/-TMP/", "/SBJ/")],
        *[
            (text, True, False, True)
            for text in ("NP < -NONE-", 'NP << "*T*-1"', r"NP << /^\*PRO/")
        ],
    ],
)
def test_what_a_pattern_names(pattern, labels, function_tags, traces):
    compiled = Pattern(pattern)
    assert (compiled.names_labels, compiled.names_function_tags, compiled.names_traces) == (
        labels,
        function_tags,
        traces,
    )
