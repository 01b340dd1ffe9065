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
    roles: tuple[str, ...] = ()
    # Its first word's place, and its number of words.
    start: int = 0
    size: int = 1
    children: list["Part"] = field(default_factory=list)
    preceding: "Part | None" = None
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


def count_units(parts: list[Part]) -> Counter[str]:
    dependent = [part for part in parts if is_dependent_clause(part)]
    clauses, t_unit_of = sum(map(is_clause, parts)), _t_units(parts)
    is_fragment = parts[0].label == "FRAG"
    t_units = set(t_unit_of.values()) - {None}
    return Counter(
        clauses=max(clauses, int(is_fragment)),
        dependent_clauses=len(dependent),
        t_units=len(t_units),
        complex_t_units=len({t_unit_of[part] for part in dependent} - {None}),
        coordinate_phrases=sum(
            part.label in _COORDINATED and "CC" in part.labels for part in parts
        ),
        complex_nominals=sum(map(_is_complex_nominal, parts)),
        verb_phrases=sum(map(_verb_phrases_of, parts)),
    )


def has_main_clause(tree: Tree) -> bool:
    """Outside English the tags do not show which verbs are finite, so any verb will do."""
    if {"VERB", "AUX"} & set(tree.tags):
        return True
    parts = parts_of(tree)
    t_unit_of = _t_units(parts)
    return any(
        is_clause(part) and t_unit_of[part] and part.parent_label != "SBAR" for part in parts
    )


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
            part = Part(
                label=event.label,
                roles=event.functions,
                parent=parent,
                start=event.start,
                size=event.end - event.start,
            )
        else:
            part = Part(
                label=tree.tags[event], parent=parent, word=tree.tokens[event].lower(), start=event
            )
        if parent:
            if parent.children:
                part.preceding = parent.children[-1]
                part.preceding.following = part.label
            parent.children.append(part)
        parts.append(part)
        parent = part if isinstance(event, Node) else parent
    return parts


def _close(phrase: Part) -> None:
    children = phrase.children
    verbs = [child.label for child in children if child.label in _VERBS]
    verbs += [child.verb for child in children if child.label == "VP"]
    phrase.verb = next(iter(verbs), "")
    is_apposition = phrase.labels.count("NP") > 1 and not {"CC", "CONJP"} & set(phrase.labels)
    phrase.has_modifier = (is_apposition and phrase.label == "NP") or any(
        child.label in _MODIFIERS or child.has_modifier for child in children
    )


def is_clause(part: Part) -> bool:
    is_main = part.parent is None or (part.parent.parent is None and not part.parent.verb)
    is_imperative = is_main and part.verb == "VB"
    return part.label in CLAUSE_LABELS and (part.verb in _FINITE or is_imperative)


def is_dependent_clause(part: Part) -> bool:
    return part.label == "SBAR" and any(map(_holds_clause, part.children))


def _holds_clause(part: Part) -> bool:
    """It is a clause, or joins clauses."""
    return is_clause(part) or (part.label == "S" and any(map(is_clause, part.children)))


def _t_units(parts: list[Part]) -> dict[Part, Part | None]:
    """Map each part to its T-unit. The first of several main clauses is the one above them."""
    t_unit_of: dict[Part, Part | None] = {}
    embedded: set[Part] = set()
    with_main_clause: set[Part] = set()
    for part in parts:
        if part.parent is None:
            t_unit_of[part] = part if part.label in (*_MAIN_CLAUSES, "FRAG") else None
            continue
        t_unit_of[part] = t_unit_of[part.parent]
        if part.parent in embedded or part.parent.label in ("SBAR", "VP"):
            embedded.add(part)
        elif part.label in _MAIN_CLAUSES:
            if part.parent in with_main_clause:
                t_unit_of[part] = part
            with_main_clause.add(part.parent)
    return t_unit_of


def _is_complex_nominal(part: Part) -> bool:
    is_subject = part.following == "VP"
    if part.label == "NP":
        return part.has_modifier and part.parent_label != "NP"
    if part.label == "SBAR":
        first = part.children[0]
        is_nominal = first.label in ("WHNP", "S") or first.word in ("that", "for")
        return is_nominal and (is_subject or part.parent_label == "VP")
    return part.label == "S" and is_subject and part.verb in ("VBG", "TO")


def _verb_phrases_of(part: Part) -> int:
    """A question such as "Is it cold?" has a verb, but no VP."""
    if part.label not in CLAUSE_LABELS:
        return 0
    return part.labels.count("VP") or int(part.label == "SQ" and part.verb in _FINITE)
