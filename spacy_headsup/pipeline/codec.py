"""Between a Tree and a Doc."""

from dataclasses import replace

from spacy.tokens import Doc

from ..trees import Arcs
from .extensions.heads import stored_heads
from .extensions.stored import TREES, PlacedTree, stored_trees


def read_trees(doc: Doc, prefix: str = "") -> list[PlacedTree]:
    """Return the trees that a component with this prefix has stored, with their arcs."""

    def with_stored_arcs(placed: PlacedTree) -> PlacedTree:
        heads = stored_heads(doc, prefix, placed.positions)
        arcs = Arcs.unlabelled(heads) if heads else None
        return replace(placed, tree=replace(placed.tree, arcs=arcs))

    return list(map(with_stored_arcs, stored_trees(TREES.find(doc, prefix))))
