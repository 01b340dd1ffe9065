"""Telling the user of the records that were not parsed."""

import csv
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..errors import HeadsupWarning
from ..io.files import replacing
from .records import Reject

_WARNED = 5


class RejectLog:
    """Warns of each reject or, given a file for them all, of the first few."""

    def __init__(self, path: Path | None, stack: ExitStack) -> None:
        self.path, self.count = path, 0
        self._stack = stack
        self._table: Any = None

    def add(self, rejects: Iterable[Reject]) -> None:
        for reject in rejects:
            self.count += 1
            if self.path is None or self.count <= _WARNED:
                warnings.warn(f"Skipped {reject}", HeadsupWarning, stacklevel=2)
            if self.path is not None:
                self._write(self.path, reject)

    def _write(self, path: Path, reject: Reject) -> None:
        if self._table is None:
            temporary = self._stack.enter_context(replacing(path))
            file = self._stack.enter_context(temporary.open("w", encoding="utf-8", newline=""))
            self._table = csv.writer(file, delimiter="\t", lineterminator="\n")
            self._table.writerow(Reject._fields)
        self._table.writerow(reject)


@contextmanager
def logging_rejects(path: Path | None) -> Iterator[RejectLog]:
    """Yield a log whose file is there afterwards only if this run has rejects."""
    with ExitStack() as stack:
        log = RejectLog(path, stack)
        yield log
    if path is not None and not log.count and _is_rejects_file(path):
        path.unlink()


def _is_rejects_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline(100).rstrip() == "\t".join(Reject._fields).encode()
