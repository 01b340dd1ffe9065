"""Clauses, T-units and phrases in the multilingual models' trees, which have universal tags.

docs/complexity.md gives each rule in words.
"""

from collections import Counter

from ..trees.parts_of_speech import UNIVERSAL_TAGS
from ..trees.tree import Tree
from .production_units import Part, parts_of

UNIVERSAL_LABELS = frozenset({"S", "VP", "NP", "PP", "ADJP", "ADVP"})

_PREDICATES = {"VP", "VERB", "AUX"}
_MODIFIERS = {"ADJ", "ADJP", "PP", "S"}


def is_universal(tree: Tree) -> bool:
    has_tags = 2 * sum(tag in UNIVERSAL_TAGS for tag in tree.tags) > len(tree)
    return has_tags and all(node.label in UNIVERSAL_LABELS for node in tree.nodes)


def count_universal_units(tree: Tree) -> Counter[str]:
    parts = parts_of(tree)
    # The S nodes that lie in no clause and no phrase, and the main clause that each part is in.
    outermost: set[Part | None] = {None}
    t_unit_of: dict[Part | None, Part | None] = {None: None}
    for own in parts:
        t_unit_of[own] = t_unit_of[own.parent]
        if own.label == "S" and own.parent in outermost:
            if _is_clause(own):
                t_unit_of[own] = own
            else:
                outermost.add(own)
    clauses = list(filter(_is_clause, parts))
    dependent = [own for own in clauses if t_unit_of[own] is not own]
    return Counter(
        clauses=len(clauses),
        dependent_clauses=len(dependent),
        t_units=len(clauses) - len(dependent),
        complex_t_units=len({t_unit_of[own] for own in dependent} - {None}),
        coordinate_phrases=sum(map(_is_coordinate, parts)),
        complex_nominals=_complex_nominals(parts),
    )


def _is_clause(own: Part) -> bool:
    """Another S only joins clauses, or puts a subordinator before one."""
    has_predicate = own.label == "S" and not _PREDICATES.isdisjoint(own.labels)
    return has_predicate and not _shares_subject(own)


def _shares_subject(own: Part) -> bool:
    """In "she came and left", "left" is an S in a VP that begins with the first verb's VP."""
    is_joined = own.parent is not None and own.parent.children[0].label == own.parent_label == "VP"
    return is_joined and own.labels == ["VP"]


def _is_coordinate(own: Part) -> bool:
    return own.label != "S" and any(label == "CCONJ" for label in own.labels[1:])


def _complex_nominals(parts: list[Part]) -> int:
    modified: set[Part] = set()
    for own in (own for own in reversed(parts) if own.label == "NP"):
        labels = set(own.labels)
        has_noun = "NP" in labels and labels.isdisjoint({"CCONJ", "SCONJ"})
        if has_noun or labels & _MODIFIERS or not modified.isdisjoint(own.children):
            modified.add(own)
    subjects = sum(
        own.label == "S" and own.following == "VP" for own in parts if own.parent_label == "S"
    )
    return subjects + sum(own.parent_label != "NP" for own in modified)
