"""Rows of numbers for many examples, in one array, so that a batch is made with no loop."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from jaxtyping import Int


@dataclass(frozen=True)
class Ragged:
    values: Int[np.ndarray, "rows columns"]
    # How many rows each example has.
    sizes: Int[np.ndarray, " examples"]

    @classmethod
    def of(cls, by_example: Iterable[Sequence[Any]], columns: int) -> "Ragged":
        listed = list(by_example)
        values = np.array(list(chain.from_iterable(listed)), np.int32).reshape(-1, columns)
        return cls(values, np.array(list(map(len, listed)), np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> "Ragged":
        return cls(np.vstack([p.values for p in parts]), np.hstack([p.sizes for p in parts]))

    @cached_property
    def starts(self) -> Int[np.ndarray, " examples"]:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def examples(self) -> Int[np.ndarray, " rows"]:
        """The example of each row."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def places(self) -> Int[np.ndarray, " rows"]:
        """Each row's place in its example."""
        return np.arange(len(self.values)) - self.starts[self.examples]

    @cached_property
    def columns(self) -> Int[np.ndarray, "columns rows"]:
        return np.ascontiguousarray(self.values.T, np.int64)

    def take(self, chosen: Int[np.ndarray, " batch"]) -> "Ragged":
        sizes = self.sizes[chosen]
        shifts = np.repeat(self.starts[chosen] - sizes.cumsum() + sizes, sizes)
        return Ragged(self.values[shifts + np.arange(len(shifts))], sizes)

    def padded(self, filler: int = 0) -> Int[np.ndarray, "examples most columns"]:
        table = np.full((len(self.sizes), self.sizes.max(), self.values.shape[1]), filler)
        table[self.examples, self.places] = self.values
        return table
