from itertools import groupby, takewhile

import pytest

from spacy_headsup.queries.complexity import Tally
from spacy_headsup.queries.production_units import UNITS
from spacy_headsup.trees import read_brackets, read_treebank, to_nltk
from tests.support import DEMO_TREES

WE, IT, THEY = (f"(NP (PRP {word}))" for word in ("we", "it", "they"))
LEFT, RAINED = "(VP (VBD left))", f"(S {IT} (VP (VBD rained)))"
BECAUSE = f"(SBAR (IN because) {RAINED})"
# Clauses, dependent ones, T-units, complex ones, coordinate phrases, complex nominals, VPs.
CASES = {
    "simple": (f"(S {WE} {LEFT} (. .))", "1010001"),
    "auxiliaries": (f"(S {WE} (VP (MD will) (VP (VB have) (VP (VBN left)))))", "1010001"),
    "an infinitive": (f"(S {WE} (VP (VBD tried) (S (VP (TO to) (VP (VB go))))))", "1010002"),
    "an imperative": ("(S (VP (VB Go)) (. !))", "1010001"),
    "two imperatives": ("(S (S (VP (VB Go))) (CC and) (S (VP (VB see))))", "2020002"),
    "a bare infinitive": (f"(S {WE} (VP (VBD let) (S {IT} (VP (VB go)))))", "1010002"),
    "joined verbs": (f"(S {WE} (VP (VP (VBD ate)) (CC and) {LEFT}))", "1010101"),
    "joined clauses": (f"(S {RAINED} (, ,) {RAINED} (CC and) (S {WE} {LEFT}))", "3030003"),
    "an adverbial clause": (f"(S {WE} (VP (VBD left) {BECAUSE}))", "2111002"),
    "two in one T-unit": (f"(S {BECAUSE} {WE} (VP (VBD left) {BECAUSE}))", "3211003"),
    "one in the second": (f"(S {RAINED} (CC and) (S {WE} (VP (VBD left) {BECAUSE})))", "3121003"),
    "joined below": (f"(S (SBAR (IN if) (S {RAINED} (CC and) {RAINED})) {WE} {LEFT})", "3111003"),
    "a nominal clause": (f"(S {WE} (VP (VBD said) (SBAR (IN that) {RAINED})))", "2111012"),
    "without that": (f"(S {WE} (VP (VBD said) (SBAR {RAINED})))", "2111012"),
    "a relative clause": (
        f"(S (NP (NP (NNS men)) (SBAR (WHNP (WP who)) (S (VP (VBD ate))))) {LEFT})",
        "2111012",
    ),
    "an adjective": (f"(S (NP (JJ old) (NNS men)) {LEFT})", "1010011"),
    "a possessive": (f"(S (NP (NP (NNP Al) (POS 's)) (NN dog)) {LEFT})", "1010011"),
    "a preposition": (f"(S (NP (NP (DT all)) (PP (IN of) {THEY})) {LEFT})", "1010011"),
    "an apposition": (f"(S (NP (NP (NNP Al)) (, ,) (NP (DT a) (NN cook))) {LEFT})", "1010011"),
    "joined nouns": (f"(S (NP (NP (NNP Al)) (CC and) {THEY}) {LEFT})", "1010101"),
    "a gerund subject": ("(S (S (VP (VBG Waiting))) (VP (VBD helped)))", "1010012"),
    "a question": (f"(SQ (VBZ Is) {IT} (ADJP (JJ cold) (CC or) (JJ wet)) (. ?))", "1010101"),
    "a wh-question": (f"(SBARQ (WHADVP (WRB Why)) (SQ (VBD did) {WE} (VP (VB go))))", "1010001"),
    "a fragment": ("(FRAG (RB Not) (ADVP (RB yet)) (. .))", "1010000"),
    "a bare phrase": ("(NP (DT The) (NN end))", "0000000"),
}


def measured(*brackets):
    tally = Tally()
    for _, tree in read_brackets(brackets):
        tally.add(tree)
    return tally.measures()


@pytest.mark.parametrize(("tree", "counts"), CASES.values(), ids=CASES)
def test_the_counts(tree, counts):
    assert "".join(str(measured(tree)[unit]) for unit in UNITS) == counts


def test_each_index_is_a_ratio_of_totals():
    names = "one in the second", "a relative clause", "joined verbs", "an infinitive", "a question"
    found = measured(*(CASES[name][0] for name in names), "(X (. ...))")
    words, clauses, t_units = 8 + 4 + 4 + 4 + 5, 8, 6
    wanted = {
        "sentences": 5,
        "words_per_sentence": words / 5,
        "words_per_t_unit": words / t_units,
        "words_per_clause": words / clauses,
        "clauses_per_sentence": clauses / 5,
        "verb_phrases_per_t_unit": 9 / t_units,
        "clauses_per_t_unit": clauses / t_units,
        "dependent_clauses_per_clause": 2 / clauses,
        "dependent_clauses_per_t_unit": 2 / t_units,
        "t_units_per_sentence": t_units / 5,
        "complex_t_units_per_t_unit": 2 / t_units,
        "coordinate_phrases_per_t_unit": 2 / t_units,
        "coordinate_phrases_per_clause": 2 / clauses,
        "complex_nominals_per_t_unit": 1 / t_units,
        "complex_nominals_per_clause": 1 / clauses,
    }
    assert {name: found[name] for name in wanted} == pytest.approx(wanted)


def test_depth_yngve_and_frazier_by_hand():
    tree = "(S (NP (DT The) (JJ old) (NN ferry)) (VP (VBD left) (NP (DT the) (NN pier))) (. .))"
    found = measured(tree)
    assert found["yngve"] == pytest.approx(sum([3, 2, 1, 1, 1, 0]) / 6)
    assert found["frazier"] == pytest.approx(sum([2.5, 0, 0, 1, 1, 0]) / 6)
    both = measured(tree, CASES["simple"][0])
    assert (both["mean_depth"], both["max_depth"]) == (2.5, 3)


def test_the_scores_equal_a_climb_from_each_word():
    for gold in read_treebank(DEMO_TREES).trees:
        tree, tally, yngve, frazier = to_nltk(gold.scored), Tally(), 0, 0
        for leaf in tree.treepositions("leaves"):
            path = [(tree[leaf[:at]], leaf[at]) for at in reversed(range(len(leaf) - 1))]
            yngve += sum(len(parent) - 1 - child for parent, child in path)
            climb = [parent.label() for parent, _ in takewhile(lambda step: not step[1], path)]
            for is_sentence, run in groupby(climb, key=lambda label: label.startswith("S")):
                frazier += 1.5 if is_sentence else len(list(run))
        tally.add(gold.scored)
        found = tally.measures()
        assert found["mean_depth"] == tree.height() - 2
        words = len(gold.scored)
        assert (found["yngve"], found["frazier"]) == pytest.approx((yngve / words, frazier / words))


@pytest.mark.parametrize(
    "tree",
    [
        "(X (X (XX Le) (XX chat)) (XX dort))",
        "(X (X (DT The) (NN cat)) (VBZ sleeps))",
        "(SENT (NP (DET Le) (NOUN chat)) (VERB dort))",
    ],
)
def test_without_known_labels_only_the_shape_is_measured(tree):
    filled = {name: value for name, value in measured(tree).items() if value is not None}
    shape = {"mean_depth": 2, "max_depth": 2, "yngve": 1}
    assert filled == {"sentences": 1, "words": 3, "words_per_sentence": 3, **shape}


ER, GING, KAM = "(NP (PRON er))", "(VP (VERB ging))", "(VP (VERB kam))"
ER_KAM, UND = f"(S {ER} {KAM})", "(CCONJ und)"
WEIL = f"(S (SCONJ weil) {ER_KAM})"
# As above, but for the VPs.
UNIVERSAL_CASES = {
    "simple": (ER_KAM, "101000"),
    "an auxiliary": (f"(S {ER} (VP (AUX ist) (VP (VERB gegangen))))", "101000"),
    "a copula": (f"(S {ER} (VP (AUX ist) (ADJP (ADJ alt) {UND} (ADJP (ADJ müde)))))", "101010"),
    "no subject": ("(S (VP (VERB Llueve)))", "101000"),
    "the verb first": ("(S (VERB Chonaic) (NP (PRON sé)) (NP (NOUN bád)))", "101000"),
    "joined verbs": (f"(S {ER} (VP {KAM} {UND} (S {GING})))", "101010"),
    "joined clauses": (f"(S {ER_KAM} {UND} (S {ER} (VP (VERB ging) {WEIL})))", "312100"),
    "joined below": (f"(S {ER} (VP (VERB ging) (S (SCONJ als) (S {ER_KAM} {ER_KAM}))))", "321100"),
    "a relative clause": (f"(S (NP (NP (NOUN Mann)) {ER_KAM}) {GING})", "211101"),
    "a clause as subject": (f"(S (S (SCONJ dass) {ER_KAM}) (VP (VERB half)))", "211101"),
    "a genitive": (f"(S (NP (NP (NOUN Hund)) (NP (DET des) (NOUN Kochs))) {KAM})", "101001"),
    "joined nouns": (f"(S (NP (NP (NOUN Hund)) {UND} {ER}) {KAM})", "101010"),
    "a bare phrase": ("(NP (ADJ altes) (NOUN Boot))", "000001"),
}


@pytest.mark.parametrize(("tree", "counts"), UNIVERSAL_CASES.values(), ids=UNIVERSAL_CASES)
def test_the_counts_with_universal_tags(tree, counts):
    assert "".join(str(measured(tree)[unit]) for unit in UNITS) == counts + "None"


@pytest.mark.parametrize(
    ("words", "empty"),
    [
        ("船 到", ""),
        ("کشتی رسید", ""),
        ("السفينة وصلت", "coordinate_phrases"),
        ("הספינה הגיעה", "coordinate_phrases"),
        ("船 着いた", "dependent_clauses t_units complex_t_units coordinate_phrases"),
        ("배가 왔다", "dependent_clauses t_units complex_t_units coordinate_phrases"),
    ],
)
def test_a_count_that_a_language_does_not_show_is_empty_and_not_0(words, empty):
    found = measured("(S (NP (NOUN {})) (VP (VERB {})))".format(*words.split()))
    assert [unit for unit in UNITS if found[unit] is None] == [*empty.split(), "verb_phrases"]
    assert (found["words_per_t_unit"] is None) == ("t_units" in empty)
    assert (found["words_per_clause"], found["frazier"]) == (2, 1.75)
