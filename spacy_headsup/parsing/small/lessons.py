"""A teacher's trees, kept on disk and read one at a time, so that memory stays flat."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...encoders.pieces import MAX_WHOLE_WORDS
from ...io.formats import Format
from ...io.writing import write_file
from ...trees import Node, Sentence, Tree

_FORMAT = Format("headsup-lessons")
SHARD_SENTENCES = 500

Teach = Callable[[Sequence[Sentence]], Iterable[Tree]]


class Lesson(NamedTuple):
    """Where a sentence and its tree are kept."""

    shard: Path
    offset: int
    tokens: int

    def read(self) -> tuple[Sentence, Tree]:
        with _FORMAT.expecting_fields(self.shard), self.shard.open("rb") as file:
            file.seek(self.offset)
            tokens, spaces, nodes, tags = map(tuple, json.loads(file.readline()))
            return Sentence(tokens, spaces), Tree(tokens, tuple(map(Node._make, nodes)), tags)


def can_teach(sentence: Sentence) -> bool:
    """A longer sentence's tree has joins that no method vouches for."""
    words = len(sentence.word_positions)
    return 0 < words <= MAX_WHOLE_WORDS and len(sentence) <= 2 * MAX_WHOLE_WORDS


def shard_of_lessons(
    sentences: Sequence[Sentence], teach: Teach, teacher: str, folder: Path
) -> list[Lesson]:
    """Ask for the sentences' trees, unless the folder has them from the teacher of this name."""
    key = json.dumps([teacher, [(sentence.tokens, sentence.spaces) for sentence in sentences]])
    shard = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.jsonl"
    if not shard.exists():
        pairs = zip(sentences, teach(sentences), strict=True)
        rows = [(own.tokens, own.spaces, tree.nodes, tree.tags) for own, tree in pairs]
        write_file(shard, "".join(f"{json.dumps(row)}\n" for row in [_FORMAT.record({}), *rows]))
    with _FORMAT.expecting_fields(shard):
        places = zip(_offsets(shard), sentences, strict=True)
        return [Lesson(shard, offset, len(sentence)) for offset, sentence in places]


def _offsets(shard: Path) -> Iterator[int]:
    with shard.open("rb") as file:
        _FORMAT.checked(shard, json.loads(file.readline()))
        offset = file.tell()
        for line in file:
            yield offset
            offset += len(line)
