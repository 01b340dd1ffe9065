"""The unit of input, the unit that was refused, and a way to look ahead in a stream of either."""

import warnings
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from ..errors import HeadsupWarning, InputError, MissingFieldError
from ..trees import GoldTree, Sentence, Tree
from ..trees.dialects import Dialect

# The key under which our JSONL output has its trees.
JSONL_KEY = "headsup"
MAX_RECORD_CHARS = 5_000_000
TOO_LONG = f"the record is over {MAX_RECORD_CHARS:,} characters long. Split it."

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    """A paragraph, a row or a sentence: what becomes one Doc."""

    file: str
    line: int
    text: str
    # What JSONL output keeps. None where the format has no fields.
    fields: dict[str, Any] | None = None
    # The one of them that holds the text, where that is known.
    text_field: str | None = None
    is_one_sentence: bool = False
    # The tokens, where the input gives them.
    sentence: Sentence | None = None
    # The tree, where the input is a treebank: cleaned, and with its function tags and traces.
    written: GoldTree | None = None
    uncleaned: Tree | None = None
    dialect: Dialect | None = None
    # A Doc from a DocBin, with its annotations.
    doc_bytes: bytes | None = field(default=None, repr=False)
    is_heading: bool = False
    # Whether only its looks make it a heading. Its tree may yet show it to be a sentence.
    is_guess: bool = False
    # An item of a list in a document with markup, which is no heading however short it is.
    is_item: bool = False
    # For each line of a paragraph of plain text: its offset in `text`, and in the file.
    line_offsets: tuple[tuple[int, int], ...] = ()
    # The code of the language that it is to be parsed in, once that has been told.
    language: str | None = None
    # Its file, id and line as our outputs give them, once its corpus has numbered it.
    place: dict[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def of_sentence(
        cls, file: str, line: int, sentence: Sentence, fields: dict[str, Any] | None = None
    ) -> "Record":
        return cls(
            file, line, sentence.text, fields=fields, is_one_sentence=True, sentence=sentence
        )

    @property
    def is_tokenised(self) -> bool:
        return self.sentence is not None or self.doc_bytes is not None

    def in_file(self, start: int, end: int) -> tuple[int, int]:
        """Return where a part of the text lies in a file of plain text, or else as it is."""

        def moved(offset: int) -> int:
            line = bisect_right(self.line_offsets, offset, key=lambda pair: pair[0]) - 1
            inner, outer = self.line_offsets[line] if self.line_offsets else (0, 0)
            return outer + offset - inner

        return moved(start), moved(end - 1) + 1


class Reject(NamedTuple):
    """A record, or the rest of a file, that cannot be parsed."""

    file: str
    line: int | None
    reason: str

    @classmethod
    def of(cls, error: InputError) -> "Reject":
        return cls(str(error.path), error.line, error.problem)

    def __str__(self) -> str:
        return str(InputError(self.file, self.reason, self.line))

    def warn(self) -> None:
        warnings.warn(f"Skipped {self}", HeadsupWarning, stacklevel=3)


Item = Record | Reject


def characters(item: Item) -> int:
    return len(item.text) if isinstance(item, Record) else 0


class Lookahead(Generic[T]):
    """A stream whose start can be looked at first, also when it comes from a pipe."""

    def __init__(self, items: Iterable[T], size: Callable[[T], int]) -> None:
        self._rest, self._size = iter(items), size
        self._seen: deque[T] = deque()

    def head(self, most_items: int, most_size: int = 200_000) -> Iterator[T]:
        """Yield the first items, until either bound is reached. Only what is asked for is read."""
        size = 0
        for index in count():
            if index >= most_items or size >= most_size:
                return
            if index == len(self._seen):
                try:
                    self._seen.append(next(self._rest))
                except StopIteration:
                    return
            size += self._size(self._seen[index])
            yield self._seen[index]

    def __iter__(self) -> Iterator[T]:
        while self._seen:
            yield self._seen.popleft()
        yield from self._rest


def in_groups(
    items: Iterable[T], size: Callable[[T], int], most: int, most_size: int
) -> Iterator[list[T]]:
    """Yield lists that end once either bound is reached."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += size(item)
        if len(group) >= most or total >= most_size:
            yield group
            group, total = [], 0
    if group:
        yield group


def same_name(name: str, wanted: str) -> bool:
    """Compare the names of fields or columns, whatever their letter case and padding."""
    return name.strip().casefold() == wanted.strip().casefold()


def no_such_field(
    file: str, kind: str, wanted: str, names: Iterable[str], advice: str = ""
) -> MissingFieldError:
    found = ", ".join(repr(name[:40]) for name in list(names)[:12]) or "none"
    problem = (
        f"there is no {kind} {wanted!r} (found: {found}). Name the text's {kind} with --field."
    )
    return MissingFieldError(file, problem + advice)
