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
    for part in parts:
        t_unit_of[part] = t_unit_of[part.parent]
        if part.label == "S" and part.parent in outermost:
            if _is_clause(part):
                t_unit_of[part] = part
            else:
                outermost.add(part)
    clauses = list(filter(_is_clause, parts))
    dependent = [part for part in clauses if t_unit_of[part] is not part]
    return Counter(
        clauses=len(clauses),
        dependent_clauses=len(dependent),
        t_units=len(clauses) - len(dependent),
        complex_t_units=len({t_unit_of[part] for part in dependent} - {None}),
        coordinate_phrases=sum(map(_is_coordinate, parts)),
        complex_nominals=_complex_nominals(parts),
    )


def _is_clause(part: Part) -> bool:
    """Another S only joins clauses, or puts a subordinator before one."""
    has_predicate = part.label == "S" and not _PREDICATES.isdisjoint(part.labels)
    return has_predicate and not _shares_subject(part)


def _shares_subject(part: Part) -> bool:
    """In "she came and left", "left" is an S in a VP that begins with the first verb's VP."""
    is_joined = (
        part.parent is not None and part.parent.children[0].label == part.parent_label == "VP"
    )
    return is_joined and part.labels == ["VP"]


def _is_coordinate(part: Part) -> bool:
    return part.label != "S" and any(label == "CCONJ" for label in part.labels[1:])


def _complex_nominals(parts: list[Part]) -> int:
    modified: set[Part] = set()
    for part in (part for part in reversed(parts) if part.label == "NP"):
        labels = set(part.labels)
        has_noun = "NP" in labels and labels.isdisjoint({"CCONJ", "SCONJ"})
        if has_noun or labels & _MODIFIERS or not modified.isdisjoint(part.children):
            modified.add(part)
    subjects = sum(
        part.label == "S" and part.following == "VP" for part in parts if part.parent_label == "S"
    )
    return subjects + sum(part.parent_label != "NP" for part in modified)
