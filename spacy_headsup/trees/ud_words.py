"""A dependency tree as the rules for phrases read it: without gaps, and with its verbs known."""

from dataclasses import dataclass, field
from operator import attrgetter

from .relations import without_subtype
from .tree import Tree

SUBJECTS = {"nsubj", "csubj"}
HELPERS = {"aux", "cop"}
LINKS = {"mark", "case"}
CORE = SUBJECTS | HELPERS | {"obj", "iobj", "obl", "xcomp", "ccomp"}
CLAUSES = {"root", "csubj", "ccomp", "xcomp", "advcl", "acl", "parataxis"}
NOMINALS = {"nsubj", "obj", "iobj", "obl", "nmod", "appos", "dislocated", "vocative"}
# Endings of the Japanese verb that its treebanks call `mark`.
ENDINGS = {"て", "で", "ない", "なかっ", "なく"}


@dataclass(eq=False, slots=True)
class Word:
    text: str
    tag: str
    relation: str
    at: int
    # The span of the word and its children.
    start: int
    end: int
    # In the order of the sentence.
    children: list["Word"] = field(default_factory=list)
    # The relations of the children that are not lifted.
    below: set[str] = field(default_factory=set)
    # A gap cut it off from its head, so it is the child of a word further up.
    is_lifted: bool = False
    is_verb: bool = False
    is_clause: bool = False

    @property
    def has_subject(self) -> bool:
        """A word with an `orphan` stands for a clause without its verb: "and Bo tea"."""
        return not self.below.isdisjoint(("nsubj", "csubj", "orphan"))


def words_of(tree: Tree) -> list[Word]:
    """Return each word after its head. The tree has one root, and no punctuation."""
    assert tree.arcs is not None
    arcs = tree.arcs
    words, dependents = [], {head: list[Word]() for head in arcs.heads}
    for at in reversed(arcs.top_down()):
        head = arcs.heads[at]
        relation = "root" if head is None else without_subtype(arcs.relations[at])
        word = Word(
            text=tree.tokens[at], tag=tree.tags[at], relation=relation, at=at, start=at, end=at + 1
        )
        if at in dependents:
            dependents[head] += _adopt(word, dependents[at])
        word.is_verb = _is_verb(word)
        word.is_clause = word.is_verb or _is_predicate(word)
        dependents[head].append(word)
        words.append(word)
    return words[::-1]


def _adopt(head: Word, dependents: list[Word]) -> list[Word]:
    """Give a word the dependents that stand next to it, and return those that a gap cuts off."""
    dependents.sort(key=attrgetter("at"))
    for word in reversed(dependents):
        if word.end == head.start:
            head.start = word.start
    for word in dependents:
        if word.start == head.end:
            head.end = word.end
    cut_off = []
    for word in dependents:
        if not head.start <= word.at < head.end:
            word.is_lifted = True
            cut_off.append(word)
            continue
        head.children.append(word)
        if not word.is_lifted:
            word.relation = _relation_for_phrases(word, head)
            head.below.add(word.relation)
    return cut_off


def _relation_for_phrases(word: Word, head: Word) -> str:
    if word.relation == "mark":
        # The "to" of an infinitive, and the て of 降っている, belong to the VP.
        is_ending = word.text in ENDINGS or any(child.tag == "VERB" for child in word.children)
        is_helper = word.tag == "PART" if word.at < head.at else is_ending
        return "aux" if is_helper and head.tag != "NOUN" else "mark"
    # Chinese treebanks join whole clauses so.
    return "parataxis" if word.relation == "dep" and word.has_subject else word.relation


def _is_verb(word: Word) -> bool:
    has_core = not word.below.isdisjoint(CORE)
    if word.tag in ("VERB", "AUX"):
        if word.relation == "amod":
            return word.has_subject
        return has_core or word.relation not in NOMINALS or "mark" in word.below
    if "cop" in word.below or not (word.relation in CLAUSES or word.relation == "conj"):
        return word.tag in ("CCONJ", "SCONJ", "ADV") and "obj" in word.below
    # Korean and Turkish treebanks often tag a verb by its suffix.
    if word.tag in ("CCONJ", "SCONJ"):
        return has_core or word.relation != "conj"
    if "obj" in word.below or (word.tag, word.relation, has_core) == ("ADV", "advcl", True):
        return True
    # A light verb may hang on its noun, as in the Turkish "yardım etti".
    return any(
        child.at == word.at + 1 and (child.relation, child.tag) == ("compound", "VERB")
        for child in word.children
    )


def _is_predicate(word: Word) -> bool:
    # The ending of a Japanese adjective, as in 静かな, is an `aux` and makes no clause.
    is_modifier = word.tag == "ADJ" and word.relation in ("acl", "advcl", "amod")
    return word.has_subject or "cop" in word.below or ("aux" in word.below and not is_modifier)
