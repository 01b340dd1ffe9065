"""The rules that draw phrases from dependencies, a test for each kind. The sentences are ours."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_headsup.queries.universal_units import UNIVERSAL_LABELS
from spacy_headsup.trees import Arcs, GoldTree, Node, Tree
from spacy_headsup.trees.dialects import set_of
from spacy_headsup.trees.parts_of_speech import UNIVERSAL_TAGS
from spacy_headsup.trees.ud_phrases import labelled_phrases

# Each token is written as word/tag/relation/head, with heads counted from 1.
KINDS = {
    "a Japanese auxiliary after て is in the VP": (
        "雨/NOUN/nsubj/3 が/ADP/case/1 降っ/VERB/root/0 て/SCONJ/mark/3 いる/VERB/fixed/4",
        "(S (PP-SBJ (NP 雨) が) (VP 降っ て いる))",
    ),
    "a postposition of several words is no NP": (
        "猫/NOUN/obl/5 に/ADP/case/1 つい/VERB/fixed/2 て/SCONJ/fixed/2 話す/VERB/root/0",
        "(S (VP (PP (NP 猫) に つい て) 話す))",
    ),
    "an ending stays on its verb, and a conjunction does not": (
        "走っ/VERB/advcl/3 て/SCONJ/mark/1 来/VERB/advcl/6 た/AUX/aux/3 が/SCONJ/mark/3 "
        "遅れる/VERB/root/0",
        "(S (VP (S-ADV (S (VP (S-ADV (VP 走っ て)) 来 た)) が) 遅れる))",
    ),
    "an adjective with an ending is no clause": (
        "静か/ADJ/acl/3 な/AUX/aux/1 町/NOUN/root/0",
        "(NP (ADJP 静か な) 町)",
    ),
    "a plain acl is a relative clause, and a compound is flat": (
        "読ん/VERB/acl/5 だ/AUX/aux/1 国語/NOUN/compound/4 教科/NOUN/compound/5 書/NOUN/root/0",
        "(NP (S-REL (VP 読ん だ)) 国語 教科 書)",
    ),
    "a postposition takes a whole clause": (
        "雨/NOUN/advcl/4 だ/AUX/cop/1 と/ADP/case/1 思う/VERB/root/0",
        "(S (VP (PP (S-ADV (VP (NP 雨) だ)) と) 思う))",
    ),
    "joined verbs are joined VPs": (
        "Sie/PRON/nsubj/2 singt/VERB/root/0 und/CCONJ/cc/4 tanzt/VERB/conj/2",
        "(S (NP-SBJ Sie) (VP (VP singt) und (VP tanzt)))",
    ),
    "also without a subject": (
        "Compró/VERB/root/0 pan/NOUN/obj/1 y/CCONJ/cc/4 bebió/VERB/conj/1 café/NOUN/obj/4",
        "(S (VP (VP Compró (NP-OBJ pan)) y (VP bebió (NP-OBJ café))))",
    ),
    "verbs with their subjects are joined clauses": (
        "Ana/PROPN/nsubj/2 canta/VERB/root/0 y/CCONJ/cc/5 Leo/PROPN/nsubj/5 baila/VERB/conj/2",
        "(S (S (NP-SBJ Ana) (VP canta)) y (S (NP-SBJ Leo) (VP baila)))",
    ),
    "an auxiliary is shared": (
        "Er/PRON/nsubj/3 hat/AUX/aux/3 gekocht/VERB/root/0 und/CCONJ/cc/5 gespült/VERB/conj/3",
        "(S (NP-SBJ Er) (VP hat (VP (VP gekocht) und (VP gespült))))",
    ),
    "a copula is shared by adjectives, and not by a verb": (
        "Es/AUX/cop/2 alto/ADJ/root/0 y/CCONJ/cc/4 flaco/ADJ/conj/2 pero/CCONJ/cc/6 "
        "come/VERB/conj/2",
        "(S (VP (VP Es (ADJP (ADJP alto) y (ADJP flaco))) pero (VP come)))",
    ),
    "a conjunct without its verb is a clause": (
        "Ana/PROPN/nsubj/2 bebe/VERB/root/0 té/NOUN/obj/2 y/CCONJ/cc/5 Leo/PROPN/conj/2 "
        "café/NOUN/orphan/5",
        "(S (S (NP-SBJ Ana) (VP bebe (NP-OBJ té))) y (S (NP Leo) (NP café)))",
    ),
    "one preposition for two nouns": (
        "mit/ADP/case/2 Salz/NOUN/root/0 und/CCONJ/cc/4 Öl/NOUN/conj/2",
        "(PP mit (NP (NP Salz) und (NP Öl)))",
    ),
    "a preposition for each noun": (
        "mit/ADP/case/2 Salz/NOUN/root/0 und/CCONJ/cc/5 ohne/ADP/case/5 Öl/NOUN/conj/2",
        "(PP (PP mit (NP Salz)) und (PP ohne (NP Öl)))",
    ),
    "the first of two conjunctions is in neither conjunct": (
        "weder/CCONJ/cc/2 Tee/NOUN/root/0 noch/CCONJ/cc/4 Saft/NOUN/conj/2",
        "(NP weder (NP Tee) noch (NP Saft))",
    ),
    "joined adjectives before a noun are bare": (
        "rote/ADJ/amod/4 und/CCONJ/cc/3 gelbe/ADJ/conj/1 Äpfel/NOUN/root/0",
        "(NP (ADJP rote und gelbe) Äpfel)",
    ),
    "a complement and an adverbial clause": (
        "Si/SCONJ/mark/2 llueve/VERB/advcl/3 dirá/VERB/root/0 que/SCONJ/mark/5 duerme/VERB/ccomp/3",
        "(S (S-ADV Si (S (VP llueve))) (VP dirá (S-CMP que (S (VP duerme)))))",
    ),
    "a relative clause has a VP after its object": (
        "el/DET/det/2 pan/NOUN/root/0 que/PRON/obj/5 Ana/PROPN/nsubj/5 trajo/VERB/acl:relcl/2",
        "(NP el pan (S-REL (NP-OBJ que) (NP-SBJ Ana) (VP trajo)))",
    ),
    "a verb before its subject has no VP": (
        "Heute/ADV/advmod/2 fährt/VERB/root/0 er/PRON/nsubj/2 heim/ADV/advmod/2",
        "(S (ADVP Heute) fährt (NP-SBJ er) (ADVP heim))",
    ),
    "nor has a copula": (
        "Heute/ADV/advmod/5 ist/AUX/cop/5 er/PRON/nsubj/5 sehr/ADV/advmod/5 müde/ADJ/root/0",
        "(S (ADVP Heute) ist (NP-SBJ er) (ADJP sehr müde))",
    ),
    "a dummy subject is outside the VP, and a clitic inside": (
        "Il/PRON/expl/3 y/PRON/expl/3 a/VERB/root/0 Paul/PROPN/obj/3",
        "(S (NP Il) (VP (NP y) a (NP-OBJ Paul)))",
    ),
    "zu does not part a verb from its object": (
        "versucht/VERB/root/0 Brot/NOUN/obj/4 zu/PART/mark/4 backen/VERB/xcomp/1",
        "(S (VP versucht (S-CMP (VP (NP-OBJ Brot) zu backen))))",
    ),
    "a clause that is moved away leaves its noun a phrase": (
        "Er/PRON/nsubj/5 hat/AUX/aux/5 ein/DET/det/4 Rad/NOUN/obj/5 gekauft/VERB/root/0 "
        "das/PRON/nsubj/7 quietscht/VERB/acl/4",
        "(S (NP-SBJ Er) (VP hat (VP (NP-OBJ ein Rad) gekauft "
        "(S-REL (NP-SBJ das) (VP quietscht)))))",
    ),
    "a determiner belongs to the whole NP": (
        "la/DET/det/2 casa/NOUN/root/0 vendida/VERB/acl/2 de/ADP/case/5 Ana/PROPN/nmod/2",
        "(NP la casa vendida (PP de (NP Ana)))",
    ),
    "an apposition has two NPs": (
        "mi/PRON/nmod:poss/2 tía/NOUN/root/0 ,/PUNCT/punct/4 Ana/PROPN/appos/2",
        "(NP (NP mi tía) , (NP Ana))",
    ),
    "a genitive is in its noun's NP, and a PP is added to it": (
        "باب/NOUN/root/0 البيت/NOUN/nmod/1 في/ADP/case/4 القرية/NOUN/nmod/1",
        "(NP (NP باب (NP البيت)) (PP في (NP القرية)))",
    ),
    "a predicate's preposition is inside the clause": (
        "الولد/NOUN/nsubj/3 في/ADP/case/3 البيت/NOUN/root/0",
        "(S (NP-SBJ الولد) (VP (PP في (NP البيت))))",
    ),
    "an adjective that is a subject heads an NP": (
        "فاز/VERB/root/0 أسرع/ADJ/nsubj/1 الخيول/NOUN/nmod/2",
        "(S فاز (NP-SBJ أسرع (NP الخيول)))",
    ),
    "a noun with a light verb is a verb": (
        "Ali/PROPN/nsubj/3 bize/PRON/obl/3 yardım/NOUN/root/0 etti/VERB/compound/3",
        "(S (NP-SBJ Ali) (VP (NP bize) yardım etti))",
    ),
    "a converb is a verb whatever its tag": (
        "Kapıyı/NOUN/obj/2 açınca/ADV/advcl/3 güldü/VERB/root/0",
        "(S (VP (S-ADV (VP (NP-OBJ Kapıyı) açınca)) güldü))",
    ),
    "a verb that is used as a noun heads an NP": (
        "这些/DET/det/2 研究/VERB/nsubj/4 很/ADV/advmod/4 新/ADJ/root/0",
        "(S (NP-SBJ 这些 研究) (VP (ADJP 很 新)))",
    ),
    "的 closes a relative clause, and is an adjective's ending": (
        "我/PRON/nsubj/2 买/VERB/acl:relcl/6 的/PART/mark/2 便宜/ADJ/amod/6 的/PART/mark/4 "
        "书/NOUN/root/0",
        "(NP (S-REL (S (NP-SBJ 我) (VP 买)) 的) (ADJP 便宜 的) 书)",
    ),
    "a verb's particle does not close its clause": (
        "他/PRON/nsubj/3 不/ADV/advmod/3 属/VERB/root/0 于/VERB/mark/3 这里/PRON/obj/3",
        "(S (NP-SBJ 他) (VP (ADVP 不) (VP 属 于 (NP-OBJ 这里))))",
    ),
    "clauses side by side": (
        "天/NOUN/nsubj/2 亮/VERB/dep/4 鸟/NOUN/nsubj/4 叫/VERB/root/0",
        "(S (S (NP-SBJ 天) (VP 亮)) (S (NP-SBJ 鸟) (VP 叫)))",
    ),
}
RELATIONS = sorted(
    set_of("""acl acl:relcl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj
    dep det discourse dislocated expl fixed flat iobj mark nmod nsubj nummod obj obl orphan
    parataxis punct root xcomp""")
)


def gold_of(rows):
    words, tags, relations, heads = zip(*rows, strict=True)
    arcs = Arcs(tuple(int(head) - 1 if int(head) else None for head in heads), relations)
    tree = replace(Tree.from_spans(words, ()), tags=tags, arcs=arcs)
    return GoldTree(tree, (True,) * len(words), (True,) * len(words))


def drawn(written):
    return labelled_phrases(gold_of(token.split("/") for token in written.split()))


@pytest.mark.parametrize(("written", "wanted"), KINDS.values(), ids=KINDS)
def test_phrases_of_each_kind(written, wanted):
    tree = drawn(written).with_functions
    pieces = (
        f"({event.label}"
        if isinstance(event, Node)
        else ")"
        if event is None
        else tree.tokens[event]
        for event in tree.walk()
    )
    assert " ".join(pieces).replace(" )", ")") == wanted


@pytest.mark.parametrize(
    "written",
    [
        "!/PUNCT/root/0 a/X/dep/1",
        "a/X/root/0 b/X/root/0",
        "a/X/dep/2 b/X/dep/1",
        "a/X/root/0 b/X/dep/3 c/X/dep/2",
    ],
)
def test_arcs_that_are_no_tree_of_words_give_none(written):
    assert drawn(written) is None


def test_a_chain_deeper_than_pythons_stack_is_drawn():
    gold = labelled_phrases(gold_of(("a", "NOUN", "nmod", at) for at in range(1100)))
    assert len(gold.tree.nodes) == 1100


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
def test_any_tree_gets_phrases_and_keeps_its_arcs(chance):
    tags = [*sorted(UNIVERSAL_TAGS), *["VERB", "NOUN"] * 4]
    order = list(range(chance.randint(1, 14)))
    chance.shuffle(order)
    rows = {order[0]: ("a", chance.choice(["VERB", "NOUN", "ADP"]), "root", 0)}
    for at in order[1:]:
        rows[at] = "a", chance.choice(tags), chance.choice(RELATIONS), chance.choice([*rows]) + 1
    gold = gold_of(row for _, row in sorted(rows.items()))
    tree = labelled_phrases(gold).tree  # A Tree refuses nodes that cross, or that miss a token.
    assert tree.arcs == gold.tree.arcs
    assert {node.label for node in tree.nodes} <= UNIVERSAL_LABELS
    assert len({node[:3] for node in tree.nodes}) == len(tree.nodes)
