"""What a labeller or a small model should say of some examples, in numbers."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..models.networks import LabellerDesign, SmallDesign
from ..parsing.labelling import tagged_leaves
from ..trees.relations import without_subtype
from ..trees.tree import span_within
from .examples import Example
from .ragged import Ragged

# What torch's losses leave out.
UNKNOWN = -100
# A chance is a number of these.
CERTAIN = 10_000


class Answers(NamedTuple):
    """The comments name the columns. Spans are of leaves."""

    # One row: whether its phrases are known, whether their roles are, and its filler's chain.
    kinds: Ragged
    # Tag, head and relation. A root is its own head.
    tokens: Ragged
    # The token's place.
    leaves: Ragged
    # Start, end and chain.
    phrases: Ragged
    # The phrase's row in its example, and the role.
    roles: Ragged
    # Start, end, and the teacher's chance of a phrase there.
    chances: Ragged
    # Start and end, where only some spans are asked about.
    asked: Ragged
    # The start, the end and the head of each phrase, in tokens, for a network that scores heads.
    heads: Ragged

    @classmethod
    def of(cls, examples: Iterable[Example], design: LabellerDesign | SmallDesign) -> "Answers":
        rows = zip(*map(_Numbering(design).rows, examples), strict=True)
        return cls(*map(Ragged.of, rows, (3, 3, 1, 3, 2, 3, 2, 3)))


def numbered(values: Iterable[Any]) -> dict[Any, int]:
    return {value: number for number, value in enumerate(values)}


class _Numbering:
    def __init__(self, design: LabellerDesign | SmallDesign) -> None:
        self.design, self.chains, self.tags = design, numbered(design.chains), numbered(design.tags)
        self.roles, self.relations = numbered(design.roles), numbered(design.relations)

    def rows(self, example: Example) -> tuple[Sequence[Any], ...]:
        leaves = example.leaves
        if isinstance(self.design, SmallDesign):
            leaves = tagged_leaves(example.sentence, example.tags, self.design.word_tags)
        chains, roles = example.chains(leaves), example.roles(leaves) if self.roles else None
        rows, brackets = numbered(chains), example.brackets
        return (
            [(example.has_phrases, roles is not None, self.chains.get(example.filler, UNKNOWN))],
            self._tokens(example),
            leaves,
            [(*span, _nearest(self.chains, chain, chain[:1])) for span, chain in chains.items()],
            [(rows[s], self.roles[r]) for s, r in roles or () if s in rows and r in self.roles],
            [(*span_within(leaves, (a, b)), round(CERTAIN * p)) for a, b, p in example.chances],
            [] if brackets is None else [*brackets, *pairwise(range(len(leaves) + 1))],
            example.heads() if self.design.has_heads else [],
        )

    def _tokens(self, example: Example) -> list[tuple[int, int, int]]:
        rows = [(self.tags.get(tag, UNKNOWN), UNKNOWN, UNKNOWN) for tag in example.tags]
        for at, head, name in example.arcs() if self.relations else ():
            rows[at] = rows[at][0], head, _nearest(self.relations, name, without_subtype(name))
        return rows


def _nearest(numbers: dict[Any, int], whole: object, part: object) -> int:
    return numbers.get(whole, numbers.get(part, UNKNOWN))
