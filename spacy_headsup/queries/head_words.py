"""The old form of heads, until its last users have `Tree.arcs`."""

from typing import Any

from ..trees import Tree
from ..trees.heads import (
    HEAD_TAGS,
    arcs_from_phrases,
    marked_arcs,
    ruled_arcs,
    scored_arcs,
    with_arcs,
)
from .heads import TokenHeads

__all__ = ["HEAD_TAGS"]


def dependencies(tree: Tree, choose: Any) -> TokenHeads:
    return arcs_from_phrases(tree, choose).heads


def scored_dependencies(tree: Tree) -> TokenHeads | None:
    return scored_arcs(tree, tree.head_scores).heads if tree.head_scores else None


def marked_dependencies(written: Tree) -> TokenHeads | None:
    return arcs.heads if (arcs := marked_arcs(written)) else None


def given_or_ruled(tree: Tree, given: TokenHeads | None) -> TokenHeads | None:
    return given or (arcs.heads if (arcs := with_arcs(tree).arcs) else None)


def ruled_dependencies(tree: Tree) -> TokenHeads:
    return ruled_arcs(tree).heads
