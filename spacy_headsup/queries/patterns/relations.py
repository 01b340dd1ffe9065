"""The relations between nodes. Each is a link, taken once or along a chain.

A links to B where A's key in one column equals B's in another: A is B's parent if its number is
B's `parent`, and it comes just before B if its `end` is B's `start`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..forest import Column, Forest, Mask


class Relation(NamedTuple):
    # A name in _LINKS, and the number that some of them take.
    link: str
    number: int = 0
    is_reversed: bool = False
    is_chain: bool = False


def _to_child(
    is_such: Callable[[Forest, int], Mask],
) -> Callable[[Forest, int], tuple[Column, Column]]:
    return lambda forest, number: (
        forest.nodes,
        np.where(is_such(forest, number), forest.parent, -1),
    )


_LINKS: dict[str, Callable[[Forest, int], tuple[Column, Column]]] = {
    "child": lambda forest, _: (forest.nodes, forest.parent),
    "nth child": _to_child(
        lambda forest, n: forest.rank == (n - 1 if n > 0 else forest.family_size + n)
    ),
    "only child": _to_child(lambda forest, _: forest.family_size == 1),
    "head child": _to_child(lambda forest, _: forest.is_head),
    "nth word": lambda forest, number: (forest.leaf(number), forest.nodes),
    "next sister": lambda forest, _: (forest.next_sister, forest.nodes),
    "next node": lambda forest, _: (forest.end, forest.start),
    "widest before": lambda forest, _: (forest.widest_before, forest.nodes),
    "same node": lambda forest, _: (forest.nodes, forest.nodes),
    "same tree": lambda forest, _: (forest.tree, forest.tree),
}
_FIRST, _LAST = Relation("nth child", 1), Relation("nth child", -1)
# What may follow <, >, << and >>. The quote is tgrep's spelling.
_CHILDREN = {"": Relation("child"), ",": _FIRST, "-": _LAST, "`": _LAST, "'": _LAST}
_CHILDREN |= {":": Relation("only child"), "#": Relation("head child")}
RELATIONS = {
    **{
        (sign * times) + kind: relation._replace(is_reversed=sign == ">", is_chain=times == 2)
        for kind, relation in _CHILDREN.items()
        for sign in "<>"
        for times in (1, 2)
    },
    **{
        before + sign * times: Relation(link, 0, sign in ",-", times == 2)
        for before, link, signs in [("", "next node", ".,"), ("$", "next sister", ".,+-")]
        for sign in signs
        for times in (1, 2)
    },
    "==": Relation("same node"),
    ":": Relation("same tree"),
}
# Tregex's ,+ is not .+ in reverse. It steps to the widest node before, or a leftmost one in that.
CHAINS = {sign: RELATIONS[2 * sign] for sign in "<>."} | {
    ",": Relation("widest before", is_chain=True)
}
NUMBERED = re.compile(r"(<<<|<|>)(-?\d+)")


def numbered(sign: str, number: int) -> Relation:
    return Relation("nth word" if sign == "<<<" else "nth child", number, sign == ">")


class _Index:
    """The nodes that have each key of a column."""

    def __init__(self, keys: Column, size: int) -> None:
        self.nodes = np.argsort(keys, kind="stable")
        self.edges = np.bincount(keys + 1, minlength=size + 1).cumsum()

    def all_with(self, keys: np.ndarray) -> np.ndarray:
        firsts, counts = self.edges[keys], self.edges[keys + 1] - self.edges[keys]
        return self.nodes[
            (firsts - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
        ]

    @cached_property
    def _lists(self) -> tuple[list[int], list[int]]:
        return self.nodes.tolist(), self.edges.tolist()

    def having(self, key: int) -> list[int]:
        nodes, edges = self._lists
        return nodes[edges[key] : edges[key + 1]] if key >= 0 else []


class Link:
    """One relation's step, in one forest."""

    def __init__(self, forest: Forest, relation: Relation) -> None:
        keys = _LINKS[relation.link](forest, relation.number)
        self._this, self._other = keys[::-1] if relation.is_reversed else keys
        self._size = len(forest)  # No key is larger: a tree has more nodes than gaps.
        # For each key, another that also leads to its nodes.
        self._wider = None
        if relation.link == "widest before":
            self._wider = np.where(forest.rank == 0, forest.parent, -1)

    @cached_property
    def _sources(self) -> _Index:
        return _Index(self._this, self._size)

    @cached_property
    def _targets(self) -> _Index:
        return _Index(self._other, self._size)

    def reaching(self, targets: Mask, through: Mask | None) -> Mask:
        """Mark the nodes that link to a target: at once, or along a chain of `through` nodes."""
        is_reached = np.zeros(self._size + 1, bool)  # The last stands for the key -1.
        keys = self._other[targets]
        is_reached[keys] = is_reached[-1] = True
        keys = np.flatnonzero(is_reached[:-1])
        # Each key joins once, so a chain of any length takes linear time.
        while through is not None and len(keys):
            nodes = self._sources.all_with(keys)
            wider = () if self._wider is None else (self._wider[keys],)
            keys = np.hstack([self._other[nodes[through[nodes]]], *wider])
            keys = np.unique(keys[~is_reached[keys]])
            is_reached[keys] = True
        is_reached[-1] = False
        return is_reached[self._this]

    def reached(self, node: int, through: Mask | None) -> Iterator[int]:
        """Yield the nodes that this one links to, depth first."""
        seen = {key := self._this.item(node)}
        pending = self._targets.having(key)[::-1]
        while pending:
            yield (found := pending.pop())
            if (
                self._wider is not None
                and found + 1 < self._size
                and self._wider[found + 1] == found
            ):
                pending.append(found + 1)
            if (
                through is not None
                and through[found]
                and (key := self._this.item(found)) not in seen
            ):
                seen.add(key)
                pending += self._targets.having(key)[::-1]
