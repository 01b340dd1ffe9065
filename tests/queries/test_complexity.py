import pytest

from spacy_headsup.queries.complexity import SHORT_NAMES, Tally
from spacy_headsup.queries.finer_units import CLAUSE_KINDS, CONSTRUCTIONS
from spacy_headsup.queries.production_units import UNITS
from spacy_headsup.trees import read_brackets, read_treebank
from spacy_headsup.trees.heads import with_roles_of_arcs
from tests.relation_support import related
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


def saying(verb, clause):
    return f"(S {WE} (VP (VBD {verb}) {clause}))"


def of_noun(*children):
    return f"(S (NP {' '.join(children)}) {LEFT})"


MEN, IF, SUNK = "(NP (NNS men))", f"(SBAR (IN if) {RAINED})", "(VP (VBN sunk))"
THAT, WHICH = f"(SBAR (IN that) {RAINED})", "(SBAR (WHNP (WDT which)) (S (VP (VBD helped))))"
# Relative, complement, adverbial and non-finite clauses, and passives.
FINER_CASES = {
    "who": (CASES["a relative clause"][0], "10000"),
    "no relative word": (of_noun(MEN, f"(SBAR (S {WE} (VP (VBD met))))"), "10000"),
    "joined relatives": (of_noun(MEN, f"(SBAR {WHICH} (CC and) {WHICH})"), "20000"),
    "which, of a clause": (saying("left", WHICH), "10000"),
    "the fact that": (of_noun("(DT the) (NN fact)", THAT), "01000"),
    "said": (saying("said", f"(SBAR {RAINED})"), "01000"),
    "a subject": (f"(S {THAT} (VP (VBD helped)))", "01000"),
    "asked if": (saying("asked", IF), "01000"),
    "left if": (saying("left", IF), "00100"),
    "so that": (saying("left", f"(SBAR (IN so) (IN that) {RAINED})"), "00100"),
    "fronted": (f"(S (SBAR (WHADVP (WRB when)) {RAINED}) {WE} {LEFT})", "00100"),
    "to go": (CASES["an infinitive"][0], "00010"),
    "an order": (CASES["two imperatives"][0], "00000"),
    "a participle": (of_noun(MEN, SUNK), "00010"),
    "was sunk": (saying("was", SUNK), "00001"),
    "got sunk": (saying("got", SUNK), "00001"),
    "had sunk": (saying("had", SUNK), "00000"),
    "had been sunk": (saying("had", f"(VP (VBN been) {SUNK})"), "00001"),
    "two passives": (saying("was", f"(VP {SUNK} (CC and) {SUNK})"), "00002"),
    "was it sunk": (f"(SQ (VBD Was) {IT} {SUNK})", "00001"),
    "it has sunk them": (f"(S {IT} (VP (VBZ ’s) (VP (VBN sunk) {THEY})))", "00000"),
}


@pytest.mark.parametrize(("tree", "counts"), FINER_CASES.values(), ids=FINER_CASES)
def test_the_finer_counts(tree, counts):
    assert "".join(str(measured(tree)[unit]) for unit in CONSTRUCTIONS) == counts


def test_the_kinds_of_clause_add_up():
    tally = Tally()
    for gold in read_treebank(DEMO_TREES).trees:
        tally.add(gold.tree)
    found = tally.measures()
    assert sum(found[kind] for kind in CLAUSE_KINDS) == found["dependent_clauses"] > 0
    assert found["relative_clauses_per_clause"] == found["relative_clauses"] / found["clauses"]


@pytest.mark.parametrize(
    ("children", "wanted"),
    [
        ("(PRP we)", (0, None, None)),
        ("(DT the) (JJ old) (NN car) (NN ferry)", (1, 4, 2)),
        ("(NNP Ann) (NNP Lee)", (1, 2, 0)),
        ("(NP (NNP Al) (POS 's)) (CD two) (NNS dogs)", (1, 4, 2)),
        (f"(NP (JJ old) (NNS boats)) (PP (IN of) {MEN})", (2, (4 + 1) / 2, (2 + 0) / 2)),
        (f"(NP (JJ old) (NNS boats)) (CC and) {MEN}", (1, 4, 1)),
        ("(NNS cats) (, ,) (NNS dogs) (CC and) (NNS men)", (1, 4, 0)),
        ("(NP (NNP Al)) (, ,) (NP (DT a) (JJ good) (NN cook))", (1, 4, 1)),
    ],
)
def test_noun_phrases(children, wanted):
    found = measured(of_noun(children))
    names = "noun_phrases", "words_per_noun_phrase", "modifiers_per_noun_phrase"
    assert tuple(map(found.get, names)) == wanted


def test_the_short_names_are_lus():
    assert " ".join(SHORT_NAMES.values()) == (
        "S W C DC T CT CP CN VP MLS MLT MLC C/S VP/T C/T DC/C DC/T T/S CT/T CP/T CP/C CN/T CN/C"
    )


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
    "joined VPs": (f"(S {ER} (VP {KAM} {UND} {GING}))", "101010"),
    "joined after inversion": (f"(S (S (ADV Da) (VERB kam) {ER}) {UND} {GING})", "101010"),
    "a participle": (f"(S (NP (NOUN barco) (VERB hundido)) {KAM})", "101001"),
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


def test_roles_show_a_clause_that_has_no_verb():
    brackets = "(S (ADJP (ADJ Нужно)) (S (VP (VERB идти))))"
    tally = Tally("ru")
    tally.add(with_roles_of_arcs(related(brackets, "0:root 1:csubj")))
    found = tally.measures()
    assert (found["clauses"], found["t_units"], found["complement_clauses"]) == (2, 1, 1)


def test_other_languages_have_the_finer_counts_from_their_relations():
    tree = related(
        "(S (NP (NP (ADJ Alte) (NOUN Boote)) (PUNCT ,) (S (NP (PRON die)) (VP (VERB sanken)))) "
        f"(VP (AUX wurden) (VP (VERB gehoben) {WEIL})))",
        "2:amod 7:nsubj:pass 5:punct 5:nsubj 2:acl:relcl 7:aux:pass 0:root "
        "10:mark 10:nsubj 7:advcl",
    )
    german, danish = Tally("de"), Tally("da")
    german.add(tree)
    danish.add(tree)
    found = german.measures()
    assert [found[unit] for unit in CONSTRUCTIONS] == [1, 0, 1, None, 1]
    assert (found["words_per_noun_phrase"], found["modifiers_per_noun_phrase"]) == (4, 2)
    assert found["mean_dependency_distance"] == sum([1, 4, 1, 2, 1, 2, 1, 3]) / 8
    assert danish.measures() == found | {"passives": None, "passives_per_clause": None}
    bare = measured(f"(S (NP (ADJ Alte) (NOUN Boote)) (VP (VERB sanken) {WEIL}))")
    assert {bare[name] for name in (*CONSTRUCTIONS, "modifiers_per_noun_phrase")} == {None}
