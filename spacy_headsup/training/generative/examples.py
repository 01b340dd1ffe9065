"""What a model reads: a sentence's words without its punctuation, and perhaps their shape."""

import hashlib
import json
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from ...charts.inside_shapes import Shape, shape_of
from ...trees import Sentence, Tree, binary_spans, is_word

DEV_SHARE = 0.05

T = TypeVar("T")


@dataclass(frozen=True)
class Example:
    """One sentence. Without a shape, its likelihood sums over all trees."""

    words: tuple[str, ...]
    shape: Shape | None = None

    @classmethod
    def of(cls, source: Sentence | Tree) -> "Example":
        """Take a sentence's words, or a tree's words and right-binarised, unlabelled shape."""
        if isinstance(source, Sentence):
            return cls(source.words)
        over_words = source.select([is_word(token) for token in source.tokens])
        return cls(over_words.tokens, shape_of(binary_spans(over_words)))

    def __len__(self) -> int:
        return len(self.words)


class PackedExamples:
    """A stream of examples, kept in seven bytes a word. No sentence may pass 255 words."""

    def __init__(self, examples: Iterable[Example]) -> None:
        numbers: dict[str, int] = {}
        self._words, self._ends, self._nodes = array("I"), array("Q", [0]), bytearray()
        self._has_shape = bytearray()
        for example in examples:
            self._words.extend(numbers.setdefault(word, len(numbers)) for word in example.words)
            self._ends.append(len(self._words))
            self._has_shape.append(example.shape is not None)
            self._nodes += bytes(chain(*example.shape or ())).ljust(3 * len(example), b"\0")
        self._forms = list(numbers)

    def __len__(self) -> int:
        return len(self._has_shape)

    def length(self, number: int) -> int:
        return self._ends[number + 1] - self._ends[number]

    def words(self, number: int) -> tuple[str, ...]:
        numbers = self._words[self._ends[number] : self._ends[number + 1]]
        return tuple(map(self._forms.__getitem__, numbers))

    def __getitem__(self, number: int) -> Example:
        nodes = self._nodes[3 * self._ends[number] : 3 * self._ends[number + 1] - 3]
        shape = list(zip(nodes[::3], nodes[1::3], nodes[2::3], strict=True))
        return Example(self.words(number), shape if self._has_shape[number] else None)

    def digest(self) -> str:
        parts = self._words, self._ends, self._nodes, json.dumps(self._forms).encode()
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def hold_out(shuffled: list[T]) -> tuple[list[T], list[T]]:
    """Return the examples to train on, and those that choose the epoch."""
    size = max(1, round(DEV_SHARE * len(shuffled)))
    return shuffled[size:], shuffled[:size]
