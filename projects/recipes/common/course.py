"""All that a teacher and its two pupils learn from, as a folder of shards in the store."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int

from projects.recipes.common.shards import SHARD_SENTENCES, of_each, read_examples, write_shard
from projects.shipping import ROOT, data_checksum
from spacy_headsup.io.checksums import checksum
from spacy_headsup.io.writing import write_file
from spacy_headsup.models.networks import LabellerDesign, SmallDesign
from spacy_headsup.training.answers import Answers
from spacy_headsup.training.examples import Example, Inventory
from spacy_headsup.training.ragged import Ragged
from spacy_headsup.trees import Sentence

# The labels are collected from a sample of about this many sentences.
_SAMPLE = 40_000
_PREPARING_CODE = "projects/data/**/*.py", "projects/recipes/course_*.py"


class Kind(StrEnum):
    gold = "gold"
    # Trees with other habits. A teacher learns them with a mark, and its pupils do not.
    marked = "marked"
    held_out = "held_out"
    text = "text"
    # The teacher's trees for the text, and for the sentences of the gold and marked trees.
    taught = "taught"


class Part(NamedTuple):
    kind: Kind
    source: str
    rows: Sequence[Sentence] | Sequence[Example]


def source_of(shard: Path) -> str:
    return shard.name.partition(".")[0]


@dataclass(frozen=True)
class Course:
    folder: Path

    def prepare(
        self, data: Path, reads: Iterable[str], parts: Callable[[Path], Iterator[Part]]
    ) -> None:
        """Write the shards, unless the same code wrote them from the same data."""
        record, sums = self.folder / "data.json", {p: data_checksum(data, p) for p in reads}
        wanted = json.dumps(sums | {p: data_checksum(ROOT, p) for p in _PREPARING_CODE})
        if record.exists() and record.read_text("utf-8") == wanted:
            return
        shutil.rmtree(self.folder, ignore_errors=True)
        for part in parts(data):
            self.add(part)
        write_file(record, wanted.encode())

    def add(self, part: Part) -> None:
        for number, first in enumerate(range(0, len(part.rows), SHARD_SENTENCES)):
            file = self.folder / part.kind / f"{part.source}.{number:03}.bz2"
            write_shard(file, part.rows[first : first + SHARD_SENTENCES])

    def shards(self, *kinds: Kind) -> list[Path]:
        return [file for kind in kinds for file in sorted((self.folder / kind).glob("*.bz2"))]

    @property
    def marks(self) -> list[str]:
        return sorted(set(map(source_of, self.shards(Kind.marked))))

    def held_out(self, *sources: str) -> list[Example]:
        shards = (shard for shard in self.shards(Kind.held_out) if source_of(shard) in sources)
        return [example for shard in shards for example in read_examples(shard)]

    def taught(self, shard: Path) -> Path:
        return self.folder / Kind.taught / f"{shard.parent.name}-{shard.name}"

    def place_for(self, name: str, shards: Iterable[Path], *settings: object) -> Path:
        """Return where to keep a network. No run with other lessons or settings finds it."""
        digest = hashlib.sha256(repr([*map(checksum, shards), *settings]).encode()).hexdigest()
        return self.folder / "networks" / f"{name}-{digest[:16]}.safetensors"


Reader = Callable[..., list[Example]]


def inventory(shards: Sequence[Path], read: Reader = read_examples) -> Inventory:
    every = max(len(shards) * SHARD_SENTENCES // _SAMPLE, 1)
    return Inventory.of(e for sample in of_each(partial(read, every=every), shards) for e in sample)


def summed(count: Callable[[Path], Counter], shards: Sequence[Path]) -> Counter:
    total: Counter = Counter()
    for counts in of_each(count, shards):
        total.update(counts)
    return total


@dataclass(frozen=True)
class Table:
    """Every sentence of some shards, in numbers: what a network reads, and what it should say."""

    inputs: Sequence[Ragged]
    answers: Answers
    # The number of each sentence's shard.
    shards: Int[np.ndarray, " sentences"]

    @classmethod
    def of(
        cls,
        shards: Sequence[Path],
        design: LabellerDesign | SmallDesign,
        number: Callable[[Sequence[Sentence]], Sequence[Ragged]],
        read: Reader = read_examples,
    ) -> "Table":
        parts = of_each(partial(_table, design, number, read), shards)
        inputs, answers = zip(*filter(None, parts), strict=True)
        sizes = [len(part[1].kinds.sizes) if part else 0 for part in parts]
        return cls(
            [Ragged.joined(alike) for alike in zip(*inputs, strict=True)],
            Answers(*map(Ragged.joined, zip(*answers, strict=True))),
            np.repeat(np.arange(len(shards)), sizes),
        )

    def take(self, chosen: Sequence[int]) -> "Table":
        rows = np.array(chosen)
        inputs, answers = (
            [part.take(rows) for part in parts] for parts in (self.inputs, self.answers)
        )
        return Table(inputs, Answers(*answers), self.shards[rows])

    def epoch(self, times: Sequence[int]) -> tuple[list[int], list[int]]:
        """Given how often each shard is read, return the sentences and their lengths."""
        rows = np.repeat(np.arange(len(self.shards)), np.array(times)[self.shards])
        return rows.tolist(), self.inputs[0].sizes[rows].tolist()


def _table(design: Any, number: Callable, read: Reader, shard: Path) -> tuple[Any, Answers] | None:
    if not (examples := read(shard)):
        return None
    return number([example.sentence for example in examples]), Answers.of(examples, design)


def times_of(shards: Iterable[Path], times: Mapping[str, int]) -> list[int]:
    """A source is read as often as the last word of its name says, and else once."""
    return [times.get(source_of(shard).rpartition("_")[2], 1) for shard in shards]
