import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_headsup.errors import NotParsedError
from spacy_headsup.queries.clauses import Passage, find_clauses
from spacy_headsup.trees import Arcs, Node, Tree
from spacy_headsup.trees.relations import UNIVERSAL_RELATIONS
from tests.clause_support import clauses_of, passage, shown

CASES = re.findall(
    r"^([^#\s].*)\n((?: {4}.*\n)+)", Path(__file__).with_name("clauses.txt").read_text(), re.M
)


def parts(clause):
    named = clause.subject, clause.object, clause.agent, *clause.others
    return [clause.predicate, *(part and part.text for part in named)]


@pytest.mark.parametrize(("tree", "expected"), CASES, ids=[case[1].strip()[:40] for case in CASES])
def test_a_sentence_gives_its_clauses_with_their_marks(tree, expected):
    assert [*map(shown, clauses_of(tree))] == [line.strip() for line in expected.splitlines()]


def test_a_passive_keeps_its_grammar():
    [clause] = clauses_of(
        "nsubj:pass=It aux:pass=was/VBD advmod=not put/VBN compound:prt=off "
        "(obl:agent case=by Bo/NNP) (obl case=by noon) ."
    )
    assert clause.is_passive and parts(clause) == [
        "was not put off",
        "It",
        None,
        "by Bo",
        "by noon",
    ]


def test_a_verb_with_no_tense_gets_an_auxiliary_in_its_predicate():
    found = clauses_of(
        "(advcl Smiling/VBG) , (nsubj men/NNS (acl hired/VBN)) tried/VBD "
        "(xcomp mark=to/TO go/VB) (advcl mark=without paying/VBG) ."
    )
    expected = ["were smiling", "were hired", "tried", "were to go", "were not paying"]
    assert [clause.predicate for clause in found] == expected


def test_a_copula_is_the_verb_and_an_apposition_has_none():
    apposition, copular = clauses_of(
        "(nsubj Bo/NNP , (appos det=a cook) ,) cop=is/VBZ advmod=very calm/JJ obl:tmod=today ."
    )
    assert (apposition.verb, parts(apposition)) == (None, ["is", "Bo", "a cook", None])
    assert (copular.verb, parts(copular)) == (5, ["is", "Bo", "very calm", None, "today"])


def test_a_clause_lies_within_its_report_and_beside_its_conjunct():
    said, broke, sank = clauses_of("nsubj=He said/VBD (ccomp nsubj=it broke/VBD conj=sank/VBD)")
    assert (said.within, broke.within, sank.within) == (None, said, said)
    said, failed = clauses_of("nsubj=It , (parataxis nsubj=she said/VBD) , failed/VBD")
    assert (said.within, failed.within) == (None, said)


@pytest.mark.parametrize(("gap", "is_asserted"), [(" ", False), ("\n\n", True)])
def test_a_quotation_runs_on_to_its_closing_mark_or_its_paragraphs_end(gap, is_asserted):
    plain = "nsubj=We won/VBD ."
    opened = [passage(f"“ {plain}"), passage(plain), passage(plain, gap)]
    found = find_clauses([*opened, passage(f"{plain} ”"), passage(plain)])
    assert [clause.is_asserted for [clause] in found] == [False, False, is_asserted, False, True]


def test_other_languages_get_what_the_arcs_tell_and_otherwise_none():
    tree = (
        "nsubj=Er/PRON aux=hat/AUX obj=es/PRON advmod=nicht/PART gesehen/VERB "
        "(conj cc=und/CCONJ ging/VERB) ."
    )
    first, second = clauses_of(tree, "de")
    assert parts(first) == ["hat nicht gesehen", "Er", "es", None]
    assert (first.is_negated, first.is_asserted, first.is_passive) == (None, None, None)
    assert (first.text, second.text) == ("Er hat es nicht gesehen.", "Er ging.")
    _, second = clauses_of("nsubj=Ana/PROPN llegó/VERB (conj cc=y/CCONJ comimos/VERB)", "es")
    assert second.subject is None
    [asked] = clauses_of("nsubj:pass=Es/PRON aux:pass=wurde/AUX gesehen/VERB ?", "de")
    assert (asked.is_passive, asked.is_asserted) == (True, False)


def test_trees_without_relations_are_refused_unless_they_have_one_word():
    def found(*tokens):
        return next(find_clauses([Passage(Tree.from_spans(tokens, []), [True] * len(tokens))]))

    assert found("Hello", "!") == []
    with pytest.raises(NotParsedError, match="--labels"):
        found("It", "rained")


WORDS = 'not no neither nor without that who whose where if or but said it " , ? only having be to'
TAGS = ["VB VBD VBN VBG MD NN NNP WP WRB IN JJ", "VERB AUX NOUN PROPN ADV"]
RELATIONS = sorted(UNIVERSAL_RELATIONS - {"dep"} | {"acl:relcl", "advcl:relcl", "obl:agent"})


@st.composite
def any_trees(draw):
    size, random = draw(st.integers(1, 12)), draw(st.randoms(use_true_random=True))
    order, heads = random.sample(range(size), size), [None] * size
    for at, token in enumerate(order[1:], 1):
        heads[token] = random.choice(order[:at])
    common = [*RELATIONS, *["conj", "acl:relcl", "nsubj", "cop", "aux", "xcomp", "obj"] * 4]
    relations = ("root" if head is None else random.choice(common) for head in heads)
    tokens, tags = (random.choices(t.split(), k=size) for t in (WORDS, draw(st.sampled_from(TAGS))))
    return Tree((*tokens,), (Node(0, size),), (*tags,), Arcs((*heads,), (*relations,)))


@settings(max_examples=400, deadline=None, derandomize=True)
@given(any_trees())
def test_any_tree_that_a_parser_may_give_has_whole_clauses(tree):
    [clauses] = find_clauses([Passage(tree, [True] * len(tree))], "en")
    for clause in clauses:
        assert clause.text != "" and (clause.subject or not clause.is_asserted)
        for part in filter(None, [clause.subject, clause.object, clause.agent, *clause.others]):
            assert 0 <= part.span[0] <= part.head < part.span[1] <= len(tree) and part.text
        above = clause
        for _ in clauses:
            above = above and above.within
        assert above is None


def crossing(words, tags, heads, relations):
    """Brackets cannot show arcs that cross."""
    arcs, tokens = Arcs(heads, (*relations.split(),)), (*words.split(),)
    tree = Tree(tokens, (Node(0, len(tokens)),), (*tags.split(),), arcs)
    return next(find_clauses([Passage(tree, [True] * len(tokens))]))


def test_a_pronoun_with_a_stranded_preposition_is_not_also_the_object():
    heads, relations = (None, 3, 3, 0, 1), "root obj nsubj acl:relcl case"
    [clause] = crossing("Towns that we lived in", "NNS WDT PRP VBD IN", heads, relations)
    assert clause.object is None and clause.text == "We lived in towns."


def test_relative_clauses_that_lie_in_each_other_are_not_trusted():
    heads, relations = (None, 4, 3, 0, 0), "root nsubj nsubj acl:relcl acl:relcl"
    found = crossing("Men who we think lied", "NNS WP PRP VBP VBD", heads, relations)
    assert len(found) == 2 and not any(clause.is_asserted for clause in found)
