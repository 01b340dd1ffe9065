"""The clauses, T-units and phrases that Lu (2010) counts, found in trees with Penn labels.

docs/complexity.md gives each rule in words.
"""

from collections import Counter
from dataclasses import dataclass, field

from ..trees.tree import Node, Tree

UNITS = (
    *("clauses", "dependent_clauses", "t_units", "complex_t_units"),
    *("coordinate_phrases", "complex_nominals", "verb_phrases"),
)
CLAUSE_LABELS = {"S", "SINV", "SQ"}

_MAIN_CLAUSES = {*CLAUSE_LABELS, "SBARQ"}
_FINITE = {"MD", "VBD", "VBP", "VBZ"}
_VERBS = {*_FINITE, "VB", "VBG", "VBN", "TO"}
_COORDINATED = {"ADJP", "ADVP", "NP", "NML", "VP"}
_MODIFIERS = {"JJ", "POS", "PP", "S", "VBG"}


@dataclass(eq=False)
class Part:
    """A phrase, or a tagged word."""

    label: str
    parent: "Part | None"
    word: str = ""
    children: list["Part"] = field(default_factory=list)
    following: str = ""
    # The tag of the verb that heads it, through any verb phrases.
    verb: str = ""
    has_modifier: bool = False

    @property
    def parent_label(self) -> str:
        return self.parent.label if self.parent else ""

    @property
    def labels(self) -> list[str]:
        return [child.label for child in self.children]


def count_units(tree: Tree) -> Counter[str]:
    parts = parts_of(tree)
    dependent = [own for own in parts if _is_dependent_clause(own)]
    clauses, t_unit_of = sum(map(_is_clause, parts)), _t_units(parts)
    is_fragment = tree.nodes[0].label == "FRAG"
    t_units = set(t_unit_of.values()) - {None}
    return Counter(
        clauses=max(clauses, int(is_fragment)),
        dependent_clauses=len(dependent),
        t_units=len(t_units),
        complex_t_units=len({t_unit_of[own] for own in dependent} - {None}),
        coordinate_phrases=sum(own.label in _COORDINATED and "CC" in own.labels for own in parts),
        complex_nominals=sum(map(_is_complex_nominal, parts)),
        verb_phrases=sum(map(_verb_phrases_of, parts)),
    )


def has_main_clause(tree: Tree) -> bool:
    """Outside English the tags do not show which verbs are finite, so any verb will do."""
    if {"VERB", "AUX"} & set(tree.tags):
        return True
    parts = parts_of(tree)
    t_unit_of = _t_units(parts)
    return any(_is_clause(own) and t_unit_of[own] and own.parent_label != "SBAR" for own in parts)


def parts_of(tree: Tree) -> list[Part]:
    """Return them in preorder, each knowing what the rules need from below it."""
    parts: list[Part] = []
    parent = None
    for event in tree.walk():
        if event is None:
            assert parent is not None
            _close(parent)
            parent = parent.parent
            continue
        if isinstance(event, Node):
            own = Part(event.label, parent)
        else:
            own = Part(tree.tags[event], parent, tree.tokens[event].lower())
        if parent:
            if parent.children:
                parent.children[-1].following = own.label
            parent.children.append(own)
        parts.append(own)
        parent = own if isinstance(event, Node) else parent
    return parts


def _close(phrase: Part) -> None:
    children = phrase.children
    verbs = [own.label for own in children if own.label in _VERBS]
    verbs += [own.verb for own in children if own.label == "VP"]
    phrase.verb = next(iter(verbs), "")
    is_apposition = phrase.labels.count("NP") > 1 and not {"CC", "CONJP"} & set(phrase.labels)
    phrase.has_modifier = (is_apposition and phrase.label == "NP") or any(
        own.label in _MODIFIERS or own.has_modifier for own in children
    )


def _is_clause(own: Part) -> bool:
    is_main = own.parent is None or (own.parent.parent is None and not own.parent.verb)
    is_imperative = is_main and own.verb == "VB"
    return own.label in CLAUSE_LABELS and (own.verb in _FINITE or is_imperative)


def _is_dependent_clause(own: Part) -> bool:
    return own.label == "SBAR" and any(map(_holds_clause, own.children))


def _holds_clause(own: Part) -> bool:
    """It is a clause, or joins clauses."""
    return _is_clause(own) or (own.label == "S" and any(map(_is_clause, own.children)))


def _t_units(parts: list[Part]) -> dict[Part, Part | None]:
    """Map each part to its T-unit. The first of several main clauses is the one above them."""
    t_unit_of: dict[Part, Part | None] = {}
    embedded: set[Part] = set()
    with_main_clause: set[Part] = set()
    for own in parts:
        if own.parent is None:
            t_unit_of[own] = own if own.label in (*_MAIN_CLAUSES, "FRAG") else None
            continue
        t_unit_of[own] = t_unit_of[own.parent]
        if own.parent in embedded or own.parent.label in ("SBAR", "VP"):
            embedded.add(own)
        elif own.label in _MAIN_CLAUSES:
            if own.parent in with_main_clause:
                t_unit_of[own] = own
            with_main_clause.add(own.parent)
    return t_unit_of


def _is_complex_nominal(own: Part) -> bool:
    is_subject = own.following == "VP"
    if own.label == "NP":
        return own.has_modifier and own.parent_label != "NP"
    if own.label == "SBAR":
        first = own.children[0]
        is_nominal = first.label in ("WHNP", "S") or first.word in ("that", "for")
        return is_nominal and (is_subject or own.parent_label == "VP")
    return own.label == "S" and is_subject and own.verb in ("VBG", "TO")


def _verb_phrases_of(own: Part) -> int:
    """A question such as "Is it cold?" has a verb, but no VP."""
    if own.label not in CLAUSE_LABELS:
        return 0
    return own.labels.count("VP") or int(own.label == "SQ" and own.verb in _FINITE)
