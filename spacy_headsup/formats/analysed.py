"""A record with its trees: what our outputs are written from, and are read back as."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from ..corpus.records import JSONL_KEY, Record
from ..trees import Sentence, Span, Tree
from ..trees.tree import with_function_tags

_OUR_FIELDS = [("id", int), ("file", str), ("line", int), ("text", str)]


class Located(NamedTuple):
    tree: Tree
    # Where each token lies in the record's text.
    offsets: Sequence[Span]

    def characters(self, start: int = 0, end: int = 0) -> Span:
        """Where these tokens lie, or else all of them."""
        return self.offsets[start][0], self.offsets[end - 1][1]

    @property
    def sentence(self) -> Sentence:
        spaces = (end < start for (_, end), (start, _) in pairwise(self.offsets))
        return Sentence(self.tree.tokens, (*spaces, False))


@dataclass(frozen=True)
class Analysed:
    record: Record
    sentences: list[Located]
    # Whether the parser, or the file that it wrote, prints roles, as in NP-SBJ.
    shows_functions: bool = False
    # Its file, id, line and language.
    place: dict[str, Any] = field(default_factory=dict)

    @property
    def is_parsed(self) -> bool:
        """Otherwise its one tree is a treebank's."""
        return self.record.written is None

    def with_functions(self, tree: Tree) -> Tree:
        """Return one of its trees with the roles in its labels, as a treebank writes them."""
        gold = self.record.written
        return (gold and gold.with_functions) or with_function_tags(tree)

    @property
    def has_our_fields(self) -> bool:
        """Whether they are only those that we give to text that has none."""
        fields = (self.record.fields or {}).items()
        return [(key, type(value)) for key, value in fields if key != JSONL_KEY] == _OUR_FIELDS
