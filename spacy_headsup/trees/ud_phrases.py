"""Phrases from Universal Dependencies, with labels that mean the same in every language.

A word and all that depends on it are a phrase. Inner phrases come from peeling its dependents off
in groups, from the outside in. docs/phrase-rules.md gives the rules in words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .heads import with_roles_of_arcs
from .punctuation import with_tagged_punctuation
from .sentence import is_word
from .tree import Node, Span, in_preorder, with_function_tags
from .treebank import GoldTree
from .ud_words import CORE, HELPERS, LINKS, NOMINALS, SUBJECTS, Word, words_of

OF_NOUNS = {"det", "amod", "nmod", "acl", "compound"}
# What belongs to a whole clause, and not to its predicate.
ASIDES = {"cc", "discourse", "dislocated", "vocative"}
# A word in one of these relations heads no phrase.
FUNCTION_WORDS = LINKS | HELPERS | {"cc", "fixed", "goeswith"}
# Nor does a piece of a compound or a name that has only other pieces.
PIECES = {"compound", "flat", "fixed"}
# A word in one of these is no phrase when it is alone.
PARTS = PIECES | {"det", "clf", "amod", "nummod", "discourse", "dep", "reparandum"}
# `expl` is also the relation of reflexives, which stay in the VP.
DUMMY_SUBJECTS = {"it", "il", "es", "het", "det", "það"}

Layer = tuple[Span, str]


class Phrase:
    """A word with those of its dependents that are not yet peeled off."""

    def __init__(self, head: Word) -> None:
        self.head, self.kept = head, head.children

    def having(self, relations: set[str]) -> list[Word]:
        if self.head.below.isdisjoint(relations):
            return []
        return [word for word in self.kept if word.relation in relations and not word.is_lifted]

    def before(self, relations: set[str]) -> list[Word]:
        return [word for word in self.having(relations) if word.at < self.head.at]

    def after(self, relations: set[str]) -> list[Word]:
        return [word for word in self.having(relations) if word.at > self.head.at]

    def is_beyond(self, word: Word, other: Word) -> bool:
        return self.head.at < other.at < word.at or word.at < other.at < self.head.at

    def outermost(self, words: list[Word], relations: set[str]) -> list[Word]:
        """Return those that have no dependent in such a relation beyond them."""
        others = self.having(relations) if words else []
        return [word for word in words if not any(self.is_beyond(each, word) for each in others)]

    def peel(self, group: Sequence[Word]) -> bool:
        """Take off these dependents and all beyond them. Tell whether there were any."""
        for gone in group:
            self.kept = [w for w in self.kept if w is not gone and not self.is_beyond(w, gone)]
        return bool(group)

    def peel_conjuncts(self, group: Sequence[Word]) -> bool:
        """The "both" of "both A and B" goes with them."""
        return self.peel(group and [*group, *self.having({"cc"})])

    def layer(self, label: str) -> Layer:
        start, end = self.head.at, self.head.at + 1
        if self.kept:
            start, end = min(start, self.kept[0].start), max(end, self.kept[-1].end)
        return (start, end), label


def _category(head: Word) -> str:
    if head.relation in NOMINALS:
        return "NP"
    if head.tag in ("ADJ", "VERB"):
        return "ADJP"
    is_adverb = head.tag == "ADV" or head.relation == "advmod"
    return "ADVP" if is_adverb and head.below.isdisjoint(OF_NOUNS) else "NP"


def _linked_layers(phrase: Phrase, links: Sequence[Word], label: str) -> Iterator[Layer]:
    """In "in A and B" the preposition is outermost, and in "in A and in B" the conjunction is."""
    if links:
        yield phrase.layer(label)
        kinds = {link.relation for link in links}
        repeating = [word for word in phrase.having({"conj"}) if word.below & kinds]
        if phrase.peel_conjuncts(phrase.outermost(repeating, LINKS)):
            yield phrase.layer(label)
        phrase.peel(links)


def _nominal_layers(phrase: Phrase) -> Iterator[Layer]:
    """Yield the phrases of a noun, an adjective or an adverb, outermost first."""
    head, label = phrase.head, _category(phrase.head)
    # A `mark` after such a word is an ending.
    links = [w for w in phrase.having(LINKS) if w.relation == "case" or w.at < head.at]
    is_pp = any(
        w.tag == "ADP" or (w.tag != "PART" and w.at < head.at and label == "NP") for w in links
    )
    yield from _linked_layers(phrase, links, "PP" if is_pp else label)
    yield phrase.layer(label)
    if phrase.peel_conjuncts(phrase.having({"conj"})):
        yield phrase.layer(label)
    if label != "NP":
        return
    if phrase.peel(phrase.outermost(phrase.after({"appos", "parataxis"}), OF_NOUNS)):
        yield phrase.layer(label)
    # A determiner belongs to the whole: "the book" is no phrase in "the book about bees".
    if not phrase.before({"det"}):
        late = [w for w in phrase.after({"nmod", "acl"}) if w.is_clause or "case" in w.below]
        if phrase.peel(late) and phrase.kept:
            yield phrase.layer(label)


def _clause_layers(phrase: Phrase, *, is_conjunct: bool) -> Iterator[Layer]:
    """Yield the phrases of a clause's head, outermost first."""
    head, subjects, links = phrase.head, phrase.having(SUBJECTS), _links_of_clause(phrase)
    is_pp = any((word.relation, word.tag) == ("case", "ADP") for word in links)
    yield from _linked_layers(phrase, links, "PP" if is_pp else "S")
    is_joined_predicate = is_conjunct and not links and not head.has_subject
    if not is_joined_predicate:
        yield phrase.layer("S")
    # A verb that comes before its subject forms no phrase with what follows.
    verbs = [head] if head.is_verb else phrase.having({"cop"}) or [head]
    has_vp = "orphan" not in head.below and not (subjects and verbs[-1].at < subjects[0].at)
    joined = [
        word
        for word in phrase.having({"conj", "parataxis"})
        if word.relation == "parataxis" or word.has_subject or (word.is_clause and not has_vp)
    ]
    if phrase.peel_conjuncts(phrase.outermost(joined, CORE)):
        yield phrase.layer("S")
    phrase.peel(subjects or ([] if is_joined_predicate else _fronted(phrase)))
    if has_vp or (head.is_verb and phrase.having({"conj"})):
        yield from _predicate_layers(phrase)
    if not head.is_verb:
        phrase.peel(phrase.having(HELPERS | ASIDES | {"advcl", "expl", "mark", "orphan"}))
        if _category(head) == "NP":
            phrase.peel(phrase.having({"obl", "advmod"}))
        yield from _nominal_layers(phrase)


def _links_of_clause(phrase: Phrase) -> list[Word]:
    """In "she is in town", the preposition is the predicate's and not the clause's."""
    inner = phrase.having(SUBJECTS | HELPERS)
    return [
        word
        for word in phrase.outermost(phrase.having(LINKS), CORE)
        if word.relation == "mark"
        or phrase.head.is_verb
        or any(phrase.is_beyond(word, other) for other in inner)
    ]


def _fronted(phrase: Phrase) -> list[Word]:
    """Return what comes before the VP of a clause that has no subject."""
    is_verb_final = not phrase.after(CORE - HELPERS) and not phrase.before(HELPERS)
    fronted = [
        word
        for word in phrase.before(ASIDES | {"advcl", "obl", "expl"})
        if word.relation in ASIDES
        or word.has_subject
        or (word.text.lower() in DUMMY_SUBJECTS if word.relation == "expl" else not is_verb_final)
    ]
    # A clitic stays with its verb.
    fronted = [
        word for word in fronted if (word.relation, word.tag) != ("obl", "PRON") or word.children
    ]
    return phrase.outermost(fronted, CORE - {"obl"})


def _predicate_layers(phrase: Phrase) -> Iterator[Layer]:
    head = phrase.head
    yield phrase.layer("VP")
    # In "has sung and danced", and in "is old and tired", the helper is shared.
    can_share = bool(phrase.before(HELPERS)) or not head.is_verb
    joined = [
        word
        for word in phrase.having({"conj"})
        if not can_share or word.below & HELPERS or word.is_verb != head.is_verb
    ]
    if phrase.peel_conjuncts(joined):
        yield phrase.layer("VP")
    if head.is_verb:
        early = phrase.before(HELPERS | {"advmod"} if phrase.after(CORE - HELPERS) else HELPERS)
        if phrase.peel(phrase.outermost(early, CORE - HELPERS)):
            yield phrase.layer("VP")
        if phrase.peel_conjuncts(phrase.having({"conj"})):
            yield phrase.layer("VP")


def _is_no_phrase(word: Word, parent: Word) -> bool:
    """Tell whether a word without dependents stands bare in its parent's phrase."""
    match word.relation:
        case "conj":
            return not word.is_clause and parent.relation in PARTS | FUNCTION_WORDS
        case "advmod":
            is_degree = parent.tag == "ADJ" and word.at + 1 == parent.at
            return is_degree or not parent.is_clause or word.tag in ("ADP", "PART")
        case "acl":  # A participle after its noun is like an adjective.
            return word.at > parent.at
        case "nmod":  # "her book"
            return word.tag == "PRON" and word.at < parent.at
    return word.relation in PARTS or (word.tag in ("ADP", "PART") and word.relation not in NOMINALS)


def _layers(head: Word, parent: Word | None) -> list[Layer]:
    phrase = Phrase(head)
    if parent:
        if head.relation in FUNCTION_WORDS or (head.relation in PIECES and head.below <= PIECES):
            return []
        if head.relation == "conj":
            edges = phrase.kept[:1] + phrase.kept[-1:]
            phrase.peel([word for word in edges if word.relation == "cc"])
        if not phrase.kept and _is_no_phrase(head, parent):
            return []
    if head.is_clause:
        is_conjunct = head.relation == "conj" and parent is not None and parent.is_clause
        return list(dict.fromkeys(_clause_layers(phrase, is_conjunct=is_conjunct)))
    layers = list(dict.fromkeys(_nominal_layers(phrase)))
    if head.relation in PARTS and "case" not in head.below:
        return [((start, end), label) for (start, end), label in layers if end - start > 1]
    return layers


def labelled_phrases(tree: GoldTree) -> GoldTree | None:
    """Return None where the root is a mark, or the arcs are no tree."""
    tokens, tags, arcs = tree.tree.tokens, tree.tree.tags, tree.tree.arcs
    assert arcs is not None
    is_scored = tuple(t != "PUNCT" and is_word(w) for w, t in zip(tokens, tags, strict=True))
    order = arcs.top_down()
    if arcs.heads.count(None) != 1 or len(order) < len(tokens) or not is_scored[order[0]]:
        return None
    words = words_of(tree.tree.select(is_scored))
    pairs = [(words[0], None), *((child, word) for word in words for child in word.children)]
    nodes = in_preorder(Node(*span, label) for pair in pairs for span, label in _layers(*pair))
    leaves = [at for at, scored in enumerate(is_scored) if scored]
    phrases = replace(with_tagged_punctuation(tokens, leaves, nodes, tags), arcs=arcs)
    phrases = with_roles_of_arcs(phrases)
    gold = GoldTree(phrases, tree.sentence.spaces, is_scored, tree.place)
    return replace(gold, with_functions=with_function_tags(phrases))
