"""Keeping the sentences that we report on out of what is learnt from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import regex

from projects.data.files import files_in
from spacy_headsup.formats.conllu import read_gold

T = TypeVar("T")

_RUN = 7
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def letters_of(text: str) -> str:
    """Two sentences are the same if they differ only in case, spaces and punctuation."""
    return "".join(words_of(text))


def _runs(text: str) -> Iterator[str]:
    words = words_of(text)
    return (" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1))


@dataclass
class Reported:
    letters: set[str] = field(default_factory=set)
    runs: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, data: Path, patterns: Iterable[str]) -> "Reported":
        files = (file for pattern in patterns for file in files_in(data, pattern))
        texts = [gold.sentence.text for file in files for gold in read_gold(file).trees]
        return cls(set(map(letters_of, texts)), {run for text in texts for run in _runs(text)})

    def has(self, text: str) -> bool:
        return letters_of(text) in self.letters

    def overlaps(self, text: str) -> bool:
        """Raw text may be cut elsewhere than a treebank is, so seven words in a row count too."""
        return self.has(text) or not self.runs.isdisjoint(_runs(text))


def evenly_spaced(items: Sequence[T], most: int) -> list[T]:
    count = min(most, len(items))
    return [items[at * len(items) // count] for at in range(count)]
