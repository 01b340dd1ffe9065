"""What a parser has learned: at most one part of each kind, such as a ranking or a scorer."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, Protocol, Self, TypeVar

from ..io.checksums import check_whole, checksum
from ..io.formats import Format, typed
from ..io.outputs import forcing
from ..io.reading import PathLike

SHIPPED = Path(__file__).parent.parent / "data"
ANY_LANGUAGE = "xx"

_CHECKSUMS, _CHECKSUMS_FILE = Format("headsup-checksums"), SHIPPED / "checksums.json"


class Part(Protocol):
    """Parts are never changed in place, so they can be shared."""

    # Its name in a saved parser's folder.
    FILE: ClassVar[str]

    def save(self, path: PathLike) -> None: ...

    @classmethod
    def load(cls, path: PathLike) -> Self: ...


P = TypeVar("P", bound=Part)


def shipped_checksums() -> dict[str, str]:
    with _CHECKSUMS.expecting_fields(_CHECKSUMS_FILE):
        return typed(dict[str, str], _CHECKSUMS.read(_CHECKSUMS_FILE)["sha256"])


def ship(part: Part, file: Path) -> None:
    """Save a part that a workflow has made. One that goes into the package is listed there."""
    with forcing():
        part.save(file)
    if file.resolve().is_relative_to(root := SHIPPED.resolve()):
        listed = shipped_checksums() | {file.resolve().relative_to(root).as_posix(): checksum(file)}
        _CHECKSUMS.write(_CHECKSUMS_FILE, {"sha256": dict(sorted(listed.items()))})


@cache
def shipped(kind: type[P], pattern: str) -> list[P]:
    """Return the parts in the package's files of this pattern."""
    files = {k: v for k, v in shipped_checksums().items() if PurePosixPath(k).match(pattern)}
    check_whole(SHIPPED, files, "Install spacy-headsup again.")
    return [kind.load(SHIPPED / name) for name in files]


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

    def save(self, folder: Path) -> None:
        for part in self:
            part.save(folder / part.FILE)

    @classmethod
    def load(cls, folder: Path, kinds: Iterable[type[Part]]) -> "Learned":
        parts = [kind.load(folder / kind.FILE) for kind in kinds if (folder / kind.FILE).exists()]
        return cls(*parts, is_saved=bool(parts))
