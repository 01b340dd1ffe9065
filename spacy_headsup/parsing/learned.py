"""What a parser has learned: at most one part of each kind, such as a ranking or a scorer."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self, TypeVar

from ..io.reading import PathLike
from ..io.writing import FileKind

SHIPPED = Path(__file__).parent.parent / "data"
ANY_LANGUAGE = "xx"


class Part(Protocol):
    """Parts are never changed in place, so they can be shared."""

    # Its name in a saved parser's folder, and how to tell that such a file is ours.
    FILE: ClassVar[str]
    KIND: ClassVar[FileKind]

    def save(self, path: PathLike) -> None: ...

    @classmethod
    def load(cls, path: PathLike) -> Self: ...


P = TypeVar("P", bound=Part)


@cache
def shipped(kind: type[P], pattern: str) -> list[P]:
    """Return the parts in the package's files of this pattern."""
    return [kind.load(file) for file in sorted(SHIPPED.glob(pattern))]


class Learned:
    def __init__(self, *parts: Part | None, is_saved: bool = False) -> None:
        """Of two parts of a kind, the later is kept. `is_saved`: some come from a saved parser."""
        self._parts: dict[type, Any] = {type(part): part for part in parts if part is not None}
        self.is_saved = is_saved

    def __iter__(self) -> Iterator[Part]:
        return iter(self._parts.values())

    def __len__(self) -> int:
        return len(self._parts)

    def get(self, kind: type[P]) -> P | None:
        return self._parts.get(kind)

    def plus(self, *parts: Part | None) -> "Learned":
        return Learned(*self, *parts, is_saved=self.is_saved)

    def without(self, kind: type[Part]) -> "Learned":
        return Learned(*(own for own in self if not isinstance(own, kind)), is_saved=self.is_saved)

    def save(self, folder: Path) -> None:
        for part in self:
            part.save(folder / part.FILE)

    @classmethod
    def load(cls, folder: Path, kinds: Iterable[type[Part]]) -> "Learned":
        parts = [kind.load(folder / kind.FILE) for kind in kinds if (folder / kind.FILE).exists()]
        return cls(*parts, is_saved=bool(parts))
