"""Phrases from Universal Dependencies, with labels that mean the same in every language.

A word and all that depends on it are a phrase. Inner phrases come from taking its dependents away
in groups: other conjuncts, subordinators, adpositions, the subject, auxiliaries and late modifiers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from projects.data.ud import arcs_of
from spacy_headsup.trees import GoldTree, Node, Span, is_word
from spacy_headsup.trees.punctuation import with_tagged_punctuation
from spacy_headsup.trees.tree import crosses, in_preorder, with_function_tags

SUBJECTS = {"nsubj", "csubj"}
FUNCTIONS = {**dict.fromkeys(SUBJECTS, ("SBJ",)), "obj": ("OBJ",)}
CLAUSES = {"csubj", "ccomp", "advcl", "acl"}
NOMINALS = {"nsubj", "obj", "iobj", "obl", "nmod", "appos", "dislocated", "vocative"}
OF_NOUNS = {"det", "amod", "nmod", "acl", "compound"}
# A word in one of these relations, with no dependents, is no phrase of its own.
PARTS = {"det", "case", "mark", "cc", "aux", "cop", "clf", "fixed", "flat", "compound", "goeswith"}
PARTS |= {"amod", "nummod", "discourse", "dep", "reparandum"}


@dataclass(eq=False)
class Word:
    tag: str
    relation: str
    # Its place among the words. Punctuation has none.
    at: int | None
    children: list["Word"] = field(default_factory=list)

    def places(self, children: Sequence["Word"]) -> list[int]:
        head = [] if self.at is None else [self.at]
        return head + [at for child in children for at in child.places(child.children)]

    def span(self, children: Sequence["Word"]) -> Span | None:
        """Return the span of the word and these dependents, unless it has a gap."""
        places = self.places(children)
        is_whole = places and max(places) - min(places) + 1 == len(places)
        return (min(places), max(places) + 1) if is_whole else None

    def label(self, children: Sequence["Word"]) -> str:
        relations = {child.relation for child in children}
        is_verb = self.tag in ("VERB", "AUX")
        # Some treebanks tag a word by its suffix, as a conjunction or an adverb.
        is_verb |= self.tag in ("CCONJ", "SCONJ") and (
            self.relation in CLAUSES or "obj" in relations
        )
        if is_verb or relations & {*SUBJECTS, "cop", "aux"}:
            return "S"
        if any(child.relation == "case" and child.tag == "ADP" for child in children):
            return "PP"
        if self.tag == "ADV" and self.relation not in NOMINALS and not relations & OF_NOUNS:
            return "ADVP"
        return "ADJP" if self.tag == "ADJ" else "NP"


def _layers(head: Word) -> Iterator[tuple[list[Word], str]]:
    """Yield the dependents that each of the head's phrases has, and its label, outermost first."""
    kept = [child for child in head.children if child.relation != "cc"]

    def having(*relations: str) -> list[Word]:
        return [child for child in kept if child.relation in relations]

    def without(group: Sequence[Word]) -> list[Word]:
        return [child for child in kept if child not in group]

    yield kept, head.label(kept)
    # In "in A and B" the preposition is outermost, and in "in A and in B" the conjunction is.
    shared = {child.relation for child in having("case", *SUBJECTS)}
    joined = having("conj", "parataxis")
    repeated = {below.relation for child in joined for below in child.children}
    outer = [joined if not shared or shared & repeated else [], having("mark")]
    for group in [*outer, [] if having("cop") else having("case")]:
        if group:
            kept = without(group)
            yield kept, head.label(kept)
    is_clause = head.label(kept) == "S"
    for subject in having(*SUBJECTS)[-1:]:
        side = -1 if subject.at < head.at else 1
        outside = [child for child in kept if side * child.at >= side * subject.at]
        if any(child.relation in ("obj", "iobj", "xcomp") for child in outside):
            return  # The subject parts the verb from its object, so there is no VP.
        kept = without(outside)
    if is_clause:
        yield kept, "VP"
    late = [child for child in having("nmod", "acl", "appos") if child.at > head.at]
    for group in (having("conj"), having("cop", "aux"), having("case"), late):
        if inner := [child for child in kept if child in group]:
            kept = without(inner)
            yield kept, head.label(kept).replace("S", "VP")


def _phrases(words: Sequence[Word], size: int) -> list[Node]:
    nodes: list[Node] = []
    for head in (word for word in words if word.at is not None):
        is_part = head.relation in PARTS or (
            head.tag in ("ADP", "PART") and head.relation != "root"
        )
        functions = FUNCTIONS.get(head.relation, ())  # The head's widest phrase has them.
        for number, (kept, label) in enumerate(_layers(head)):
            span = (0, size) if (head.relation, number) == ("root", 0) else head.span(kept)
            if span and is_part and span[1] - span[0] == 1:
                break
            is_new = span and (*span, label) not in (node[:3] for node in nodes)
            if is_new and not any(crosses(span, node.span) for node in nodes):
                nodes.append(Node(*span, label, functions=functions))
                functions = ()
    return nodes


def labelled_phrases(tree: GoldTree) -> GoldTree | None:
    """Return None where the root is a mark."""
    tokens, tags, arcs = tree.tree.tokens, tree.tree.tags, arcs_of(tree)
    is_scored = tuple(t != "PUNCT" and is_word(w) for w, t in zip(tokens, tags, strict=True))
    leaves = [at for at, scored in enumerate(is_scored) if scored]
    places = {position: number for number, position in enumerate(leaves)}
    words = [
        Word(tag, relation.partition(":")[0], places.get(at))
        for at, (tag, relation) in enumerate(zip(tags, arcs.relations, strict=True))
    ]
    if any(word.at is None and word.relation == "root" for word in words):
        return None
    for word, head in zip(words, arcs.heads, strict=True):
        while head is not None and words[head].at is None:
            head = arcs.heads[head]
        if head is not None and word.at is not None:
            words[head].children.append(word)
    nodes = in_preorder(_phrases(words, len(leaves)))
    phrases = replace(with_tagged_punctuation(tokens, leaves, nodes, tags), arcs=arcs)
    gold = GoldTree(phrases, tree.sentence.spaces, is_scored, tree.place)
    return replace(gold, with_functions=with_function_tags(phrases))
