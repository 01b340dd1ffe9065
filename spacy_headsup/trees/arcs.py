"""Dependencies: each token's head, and its relation to it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress

ANY_RELATION = "dep"


@dataclass(frozen=True)
class Arcs:
    # The index of each token's head. A root has None.
    heads: tuple[int | None, ...]
    relations: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.relations) != len(self.heads):
            raise ValueError("Arcs need one relation for each head.")

    @classmethod
    def unlabelled(cls, heads: Iterable[int | None]) -> "Arcs":
        listed = tuple(heads)
        return cls(listed, (ANY_RELATION,) * len(listed))

    @classmethod
    def joined(cls, size: int, pieces: Mapping[int, "Arcs"], root: int) -> "Arcs":
        """Join pieces, given by their offsets. Other roots, and tokens in none, hang on `root`."""
        heads: list[int | None] = [root] * size
        relations = [ANY_RELATION] * size
        for offset, piece in pieces.items():
            for at, (head, relation) in enumerate(zip(piece.heads, piece.relations, strict=True)):
                if head is not None:
                    heads[offset + at], relations[offset + at] = offset + head, relation
                elif offset + at == root:
                    heads[root], relations[root] = None, relation
        return cls(tuple(heads), tuple(relations))

    @property
    def has_relations(self) -> bool:
        return any(relation != ANY_RELATION for relation in self.relations)

    def top_down(self) -> list[int]:
        """Return the tokens, each after its head. Those in or below a cycle are missing."""
        dependents: dict[int | None, list[int]] = {}
        for token, head in enumerate(self.heads):
            dependents.setdefault(head, []).append(token)
        order = dependents.get(None, [])
        for token in order:
            order += dependents.get(token, ())
        return order

    @cached_property
    def depths(self) -> list[int]:
        """How many arcs lead from each token to its root."""
        depths = [0] * len(self.heads)
        for token in self.top_down():
            if (head := self.heads[token]) is not None:
                depths[token] = depths[head] + 1
        return depths

    def select(self, keep: Sequence[bool]) -> "Arcs":
        """A token that loses its head hangs on the nearest kept one above it, or is a root."""
        heads, position = list(self.heads), [0, *accumulate(map(int, keep))]
        for token in self.top_down():
            if (head := heads[token]) is not None and not keep[head]:
                heads[token] = heads[head]
        kept = (None if head is None else position[head] for head in compress(heads, keep))
        return Arcs(tuple(kept), tuple(compress(self.relations, keep)))

    def within(self, start: int, end: int) -> "Arcs":
        """A token whose head lies outside becomes a root."""
        heads = (
            head - start if head is not None and start <= head < end else None
            for head in self.heads[start:end]
        )
        return Arcs(tuple(heads), self.relations[start:end])
