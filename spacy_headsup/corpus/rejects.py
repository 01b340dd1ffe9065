"""Telling the user of the records that were not parsed."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from ..errors import HeadsupWarning
from ..io.outputs import FileKind, remove_output, replacing_output
from ..io.tables import table_row
from .records import Reject

REJECTS = FileKind("a list of rejects", ".tsv")
REJECTS_NAME = "rejects.tsv"

_WARNED = 5


def is_list_of_rejects(file: Path) -> bool:
    if not f".{file.name}".endswith(f".{REJECTS_NAME}"):
        return False
    with suppress(OSError), file.open("rb") as stored:
        return stored.readline(100).split() == [name.encode() for name in Reject._fields]
    return False


class RejectLog:
    """Warns of each reject or, given a file for them all, of the first few."""

    def __init__(self, path: Path | None, stack: ExitStack) -> None:
        self.path, self.count = path, 0
        self._stack = stack
        self._file: IO[bytes] | None = None

    def add(self, rejects: Iterable[Reject]) -> None:
        for reject in rejects:
            self.count += 1
            if self.path is None or self.count <= _WARNED:
                warnings.warn(f"Skipped {reject}", HeadsupWarning, stacklevel=2)
            if self.path is not None:
                self._write(self.path, reject)

    def _write(self, path: Path, reject: Reject) -> None:
        if self._file is None:
            self._file = self._stack.enter_context(replacing_output(path))
            self._file.write(table_row(Reject._fields).encode())
        self._file.write(table_row(reject).encode())


@contextmanager
def logging_rejects(path: Path | None) -> Iterator[RejectLog]:
    """Yield a log whose file is there afterwards only if this run has rejects."""
    with ExitStack() as stack:
        log = RejectLog(path, stack)
        yield log
    if path is not None and not log.count:
        remove_output(path)
