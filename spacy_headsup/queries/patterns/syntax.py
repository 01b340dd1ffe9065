"""What a pattern is made of. Each part is a condition on one node."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .relations import Relation


class Condition:
    @property
    def parts(self) -> tuple["Condition", ...]:
        return ()

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names of nodes and of groups that it sets or reads. A group's starts with %."""
        return frozenset().union(*(part.variables for part in self.parts))


@dataclass(eq=False)
class Name(Condition):
    """A label, tag or word: spelt out, or a regular expression."""

    text: str
    regex: Any = None
    is_bare: bool = False
    ignores_case: bool = False
    # For some groups of the regular expression, the variable that each must equal.
    groups: tuple[tuple[int, str], ...] = ()

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(name for _, name in self.groups)


@dataclass(eq=False)
class IsRoot(Condition):
    pass


@dataclass(eq=False)
class IsWord(Condition):
    pass


@dataclass(eq=False)
class DependsAs(Condition):
    """Its head word has one of these relations, or a subtype of one."""

    relations: frozenset[str]


@dataclass(eq=False)
class _OnNamedNode(Condition):
    name: str

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset([self.name])


@dataclass(eq=False)
class Named(_OnNamedNode):
    """It is the node of this name. If no node has the name yet, it gets it."""

    # For =name alone, which gives no node the name.
    only_refers: bool = False


@dataclass(eq=False)
class SameLabel(_OnNamedNode):
    is_bare: bool


@dataclass(eq=False)
class Related(Condition):
    relation: Relation
    other: Condition
    # What the nodes along a chain must be. None allows all.
    through: Condition | None = None

    @property
    def parts(self) -> tuple[Condition, ...]:
        return (self.other,) if self.through is None else (self.through, self.other)


class _Group(Condition):
    def __init__(self, *parts: Condition) -> None:
        self._parts = parts

    @property
    def parts(self) -> tuple[Condition, ...]:
        return self._parts


class AllOf(_Group):
    """With no parts, it is true of any node."""


class AnyOf(_Group):
    """The first part that is true sets the names."""


class Not(_Group):
    pass
