"""The relations of Universal Dependencies, and arcs that keep its rules."""

from .arcs import ANY_RELATION, Arcs
from .sentence import is_word
from .tree import Tree

ROOT = "root"
_LISTED = (
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis "
    "punct reparandum root vocative xcomp"
)
UNIVERSAL_RELATIONS = frozenset(_LISTED.split())


def without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def has_relations(tree: Tree) -> bool:
    return tree.arcs is not None and tree.arcs.has_relations


def rooted_arcs(tree: Tree) -> Arcs:
    """Return its arcs with exactly one root. A sentence of marks alone may have come with none."""
    arcs = tree.arcs or Arcs.unlabelled([None] * len(tree))
    root = arcs.heads.index(None)
    if arcs.heads.count(None) == 1 == arcs.relations.count(ROOT) and arcs.relations[root] == ROOT:
        return arcs
    heads, relations = list(arcs.heads), list(arcs.relations)
    for at, word in enumerate(tree.tokens):
        if heads[at] is None or relations[at] in (ROOT, ANY_RELATION):
            relations[at] = ANY_RELATION if is_word(word) else "punct"
        if heads[at] is None:
            heads[at] = root
    heads[root], relations[root] = None, ROOT
    return Arcs(tuple(heads), tuple(relations))
