"""Matching a pattern in a forest.

A condition is a mask over all nodes at once, in linear time. Only where nodes or groups are named
does it go on node by node, and then the masks leave it few to try.
"""

from collections.abc import Iterator, Set
from itertools import islice

import numpy as np

from ...errors import PatternError
from ..forest import Forest, Kind, Mask
from .names import Names
from .relations import Link, Relation
from .syntax import (
    AllOf,
    AnyOf,
    Condition,
    DependsAs,
    IsRoot,
    IsWord,
    Name,
    Named,
    Not,
    Related,
    SameLabel,
)

# The node for each name, and the text for each group's variable.
Bound = dict[str, int | str]

# The steps that the search node by node may take: at first, and then for each node.
FIRST_STEPS, STEPS_EACH = 3_000_000, 300


class Matching:
    def __init__(self, forest: Forest, names: Names, shared: Set[str], steps: int) -> None:
        """`shared` has the variables that stand in several places, and so tie those together."""
        self.forest, self._names, self._shared, self.steps = forest, names, shared, steps
        self._masks: dict[Condition, Mask] = {}
        self._links: dict[Relation, Link] = {}
        self._everything = np.ones(len(forest), bool)

    def is_tied(self, condition: Condition) -> bool:
        return not self._shared.isdisjoint(condition.variables)

    def mask(self, condition: Condition) -> Mask:
        """Mark the nodes of which it is true or, where it is tied, of which it may be."""
        if condition not in self._masks:
            self._masks[condition] = self._mask(condition)
        return self._masks[condition]

    def _mask(self, condition: Condition) -> Mask:
        forest = self.forest
        match condition:
            case Name():
                return np.array(self._names.fitting(condition, forest.labels))[forest.label]
            case IsRoot():
                return forest.parent < 0
            case IsWord():
                return forest.kind == Kind.word
            case DependsAs():
                return forest.depends_as(condition.relations)
            case Related():
                return self._link(condition).reaching(
                    self.mask(condition.other), self._through(condition)
                )
            case AllOf() if condition.parts:
                return np.logical_and.reduce(list(map(self.mask, condition.parts)))
            case AnyOf():
                return np.logical_or.reduce(list(map(self.mask, condition.parts)))
            case Not() if not self.is_tied(condition):
                return ~self.mask(*condition.parts)
        return self._everything

    def _link(self, related: Related) -> Link:
        step = related.relation._replace(is_chain=False)
        if step not in self._links:
            self._links[step] = Link(self.forest, step)
        return self._links[step]

    def _through(self, related: Related) -> Mask | None:
        if related.through is not None:
            return self.mask(related.through)
        return self._everything if related.relation.is_chain else None

    def solutions(self, condition: Condition, node: int, bound: Bound) -> Iterator[Bound]:
        """Yield the ways in which it is true of the node. If it ties nothing, one is enough."""
        self.steps -= 1
        if self.steps < 0:
            start = " ".join(self.forest.trees[self.forest.tree[node]].tokens[:5])[:80]
            raise PatternError(
                f"The pattern has too many ways to match in the tree of {start!r}... Say more "
                "about the nodes that it refers back to, or refer back to fewer."
            )
        if not self.mask(condition)[node]:
            return iter(())
        if not condition.variables:
            return iter([bound])
        every = self._solutions(condition, node, bound)
        is_open = any(name in self._shared and name not in bound for name in condition.variables)
        return every if is_open else islice(every, 1)

    def _solutions(self, condition: Condition, node: int, bound: Bound) -> Iterator[Bound]:
        match condition:
            case Name():
                found = self._names.match(condition, self.forest.labels[self.forest.label[node]])
                more = dict(bound)
                if all(more.setdefault(v, found[n]) == found[n] for n, v in condition.groups):
                    yield more
            case Named(name=name) if name in bound or condition.only_refers:
                yield from [bound] * (bound.get(name) == node)
            case Named(name=name):
                yield bound | {name: node}
            case SameLabel(name=name) if name in bound:
                spelling, other = (
                    self._spelling(at, condition.is_bare) for at in (node, bound[name])
                )
                yield from [bound] * (spelling == other)
            case Related():
                for target in self._link(condition).reached(node, self._through(condition)):
                    yield from self.solutions(condition.other, target, bound)
            case AllOf():
                yield from self._together(condition.parts, node, bound)
            case AnyOf():
                for part in condition.parts:
                    yield from self.solutions(part, node, bound)
            case Not(parts=[part]) if next(self.solutions(part, node, bound), None) is None:
                yield bound

    def _together(self, parts: tuple[Condition, ...], node: int, bound: Bound) -> Iterator[Bound]:
        """Backtrack with a stack of our own: there may be hundreds of parts."""
        pending = [iter([bound])]
        while pending:
            if (found := next(pending[-1], None)) is None:
                pending.pop()
            elif len(pending) > len(parts):
                yield found
            else:
                pending.append(self.solutions(parts[len(pending) - 1], node, found))

    def _spelling(self, node: int | str, is_bare: bool) -> str:
        return self._names.forms(self.forest.labels[self.forest.label[int(node)]], is_bare)[0]
