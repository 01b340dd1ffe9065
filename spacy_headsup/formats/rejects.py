"""Telling the user of the records that were not parsed."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from ..corpus.records import Reject
from ..io.access import Access
from ..io.outputs import FileKind, remove_output, replacing_output
from ..io.receipts import is_as_written
from ..io.tables import table_row
from .shards import NUMBERED

REJECTS = FileKind("a list of rejects", ".tsv")
REJECTS_NAME = "rejects.tsv"

_WARNED = 5


def is_list_of_rejects(file: Path) -> bool:
    if not f".{file.name}".endswith(f".{REJECTS_NAME}"):
        return False
    with suppress(OSError), file.open("rb") as stored:
        return stored.readline(100).split() == [name.encode() for name in Reject._fields]
    return False


def _access_of_output(path: Path) -> Access | None:
    """Rejects quote the input, so they are no more readable than the output that they lie by."""
    if path.name == REJECTS_NAME:
        return next(map(Access.of, sorted(path.parent.glob(NUMBERED))), None)
    return Access.of(str(path).removesuffix(f".{REJECTS_NAME}"))


class RejectLog:
    """Warns of each reject or, given a file for them all, of the first few."""

    def __init__(self, path: Path | None, stack: ExitStack) -> None:
        self.path, self.count, self._stack = path, 0, stack
        self._access = _access_of_output(path) if path else None
        self._file: IO[bytes] | None = None

    def add(self, rejects: Iterable[Reject]) -> None:
        for reject in rejects:
            self.count += 1
            if self.path is None or self.count <= _WARNED:
                reject.warn()
            if self.path is not None:
                self._write(self.path, reject)

    def _write(self, path: Path, reject: Reject) -> None:
        if self._file is None:
            self._file = self._stack.enter_context(replacing_output(path, self._access))
            self._file.write(table_row(Reject._fields).encode())
        self._file.write(table_row(reject).encode())


@contextmanager
def logging_rejects(path: Path | None) -> Iterator[RejectLog]:
    """Yield a log whose file is there afterwards only if this run has rejects."""
    with ExitStack() as stack:
        log = RejectLog(path, stack)
        yield log
    if path is not None and not log.count and (is_as_written(path) or is_list_of_rejects(path)):
        remove_output(path)
