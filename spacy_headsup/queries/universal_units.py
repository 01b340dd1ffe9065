"""Clauses, T-units and phrases in the multilingual models' trees, which have universal tags.

docs/complexity.md gives each rule in words.
"""

from collections import Counter

from ..trees.heads import head_of, with_roles_of_arcs
from ..trees.parts_of_speech import UNIVERSAL_TAGS
from ..trees.relations import without_subtype
from ..trees.tree import Tree
from .finer_units import CLAUSE_KINDS, noun_phrases
from .production_units import Part

UNIVERSAL_LABELS = frozenset({"S", "VP", "NP", "PP", "ADJP", "ADVP"})

_PREDICATES = {"VP", "VERB", "AUX"}
_MODIFIERS = {"ADJ", "ADJP", "VERB", "PP", "S"}
_MODIFYING = {"amod", "nummod", "nmod", "compound", "appos", "acl", "det:poss"}
_PASSIVE = {"nsubj:pass", "csubj:pass", "aux:pass", "expl:pass"}


def is_universal(tree: Tree) -> bool:
    has_tags = 2 * sum(tag in UNIVERSAL_TAGS for tag in tree.tags) > len(tree)
    return has_tags and all(node.label in UNIVERSAL_LABELS for node in tree.nodes)


def count_universal_units(parts: list[Part]) -> Counter[str]:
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


def count_by_relations(tree: Tree, parts: list[Part]) -> Counter[str]:
    """Return the finer counts. The tree must have relations."""
    assert tree.arcs is not None
    roles = Counter(
        role
        for node in with_roles_of_arcs(tree).nodes
        for role in node.functions
        if node.label == "S"
    )
    kinds = roles["REL"], roles["CMP"] + roles["SBJ"], roles["ADV"]
    heads, relations = tree.arcs.heads, tree.arcs.relations
    # For each noun phrase's head, and each noun that is joined to it, the phrase's words.
    spans = (range(phrase.start, phrase.start + phrase.size) for phrase in noun_phrases(parts))
    within: dict[int | None, range] = {head_of(tree, (s.start, s.stop)): s for s in spans}
    modifiers = 0
    for at in tree.arcs.top_down():
        if at in within.get(heads[at], ()):
            modifiers += not _MODIFYING.isdisjoint([relations[at], without_subtype(relations[at])])
            if relations[at] == "conj":
                within[at] = within[heads[at]]
    passives = {head for head, name in zip(heads, relations, strict=True) if name in _PASSIVE}
    counts = dict(zip(CLAUSE_KINDS, kinds, strict=True))
    return Counter(counts | {"passives": len(passives), "modifiers": modifiers})


def _is_clause(part: Part) -> bool:
    """Another S only joins clauses, or puts a subordinator before one."""
    if part.label != "S":
        return False
    has_subject = any("SBJ" in child.roles for child in part.children)  # Its verb may be left out.
    has_predicate = has_subject or not _PREDICATES.isdisjoint(part.labels)
    return has_predicate and not (_adds_verb(part) or _shares_subject(part))


def _adds_verb(part: Part) -> bool:
    """A verb before its subject has no VP, so a second verb is joined to its whole clause."""
    labels = part.labels
    return labels[:1] == ["S"] and "VP" in labels and "CCONJ" in labels and "NP" not in labels


def _shares_subject(part: Part) -> bool:
    """In stored trees of "she came and left", "left" may be an S in a VP that begins with a VP."""
    is_joined = (
        part.parent is not None and part.parent.children[0].label == part.parent_label == "VP"
    )
    return is_joined and part.labels == ["VP"] and not part.roles


def _is_coordinate(part: Part) -> bool:
    return _adds_verb(part) if part.label == "S" else "CCONJ" in part.labels[1:]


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
