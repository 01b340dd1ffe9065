"""From each word's relation to the role of its phrase."""

from collections.abc import Collection
from dataclasses import replace

from ..relations import without_subtype
from ..tree import Tree, as_nodes
from .phrases import head_of

_ARGUMENTS = {"nsubj": "SBJ", "csubj": "SBJ", "obj": "OBJ"}
# A relative, a complement and an adverbial clause.
_CLAUSES = {"acl": "REL", "amod": "REL", "ccomp": "CMP", "xcomp": "CMP", "advcl": "ADV"}
ROLES_OF_ARCS = tuple(dict.fromkeys([*_ARGUMENTS.values(), *_CLAUSES.values()]))


def with_roles_of_arcs(tree: Tree, learnt: Collection[str] = ()) -> Tree:
    """Give each word's role to the widest phrase that it heads, in place of the tree's roles.

    Arcs and phrases need not agree: a VP takes no role, and only an S takes a clause's.
    The roles in `learnt` stay as the tree has them, and a tree without relations stays as it is.
    """
    if not tree.arcs or not tree.arcs.has_relations:
        return tree
    roles = [
        node.functions and tuple(filter(learnt.__contains__, node.functions)) for node in tree.nodes
    ]
    for word, role in _roles_of_words(tree).items():
        if role not in learnt and (index := _widest_phrase(tree, word, role)) is not None:
            roles[index] += (role,)
    rows = (
        (a, b, label, sure, new)
        for (a, b, label, sure, _), new in zip(tree.nodes, roles, strict=True)
    )
    return replace(tree, nodes=tuple(as_nodes(rows)))


def _widest_phrase(tree: Tree, word: int, role: str) -> int | None:
    """Return the index of the first node that the word heads, and that may take its role."""
    assert tree.arcs is not None
    above = tree.arcs.heads[word]
    for index, (start, end, label, _, _) in enumerate(tree.nodes):
        if start > word:
            break
        if word < end and (above is None or not start <= above < end):
            may_take = label == "S" or (label != "VP" and role in _ARGUMENTS.values())
            if may_take and (end - start == 1 or head_of(tree, (start, end)) == word):
                return index
    return None


def _roles_of_words(tree: Tree) -> dict[int, str]:
    assert tree.arcs is not None
    heads, relations = tree.arcs.heads, tree.arcs.relations
    kinds = list(map(without_subtype, relations))
    known = _ARGUMENTS | _CLAUSES
    roles = {at: known[kind] for at, kind in enumerate(kinds) if kind in known}
    # Many treebanks write `acl` for every clause on a noun. It is a complement if a subordinator
    # or an adposition brings it in: "the hope that she comes". A suffix, as Japanese て, does not.
    for at, (head, kind) in enumerate(zip(heads, kinds, strict=True)):
        if head is None or kind not in ("mark", "case") or kinds[head] != "acl":
            continue
        if not relations[head].startswith("acl:rel") and (at < head or tree.tags[at] == "ADP"):
            roles[head] = "CMP"
    return roles
