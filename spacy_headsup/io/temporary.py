"""Files that last only as long as their run. A lock shows whether that run still lives."""

import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from .reading import NOTES
from .signals import cleaning_up, uninterrupted

LOCK, _TEMPORARY = f"{NOTES}.lock", f"{NOTES}.tmp"

_OURS = re.compile(rf"(?s)(\..*\.[0-9a-f]{{8}})({re.escape(LOCK)}|{re.escape(_TEMPORARY)})")
# Earlier releases did not mark theirs, so only those of names that we write count as ours.
# Eight digits are more likely a user's date.
_UNMARKED = re.compile(r"(?s)\.(.*)\.(?!\d{8})[0-9a-f]{8}\.tmp")
_OUR_NAMES = re.compile(
    r"new|\d{6}\.(mrg|jsonl?|spacy)|(.*\.)?rejects\.tsv|.*\.receipt|(job|training)\.json"
    r"|(checkpoint|grammar|model)\.safetensors"
)
_NAME_CHARS = 50


def hidden_beside(path: Path, code: str, suffix: str) -> Path:
    """`code` has eight hexadecimal digits. The name is cut, so that it is never too long."""
    return path.with_name(f".{path.name[:_NAME_CHARS]}.{code}{suffix}")


@contextmanager
def locked(lock: Path, guarded: Path, seconds: float) -> Iterator[None]:
    """Hold a lock file, or raise TimeoutError. Whoever may write to `guarded` may take it over."""
    status = (guarded if guarded.exists() else lock.parent).stat()
    writers = status.st_mode & 0o022 | 0o200
    with cleaning_up(), FileLock(lock, seconds, mode=writers | writers << 1):
        try:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.chown(lock, -1, status.st_gid, follow_symlinks=False)
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


@contextmanager
def temporary_beside(path: Path) -> Iterator[Path]:
    """Yield an unused name for a file or a folder, which is gone afterwards."""
    path.parent.mkdir(parents=True, exist_ok=True)
    code = uuid.uuid4().hex[:8]
    temporary = hidden_beside(path, code, _TEMPORARY)
    with locked(hidden_beside(path, code, LOCK), path, seconds=60):
        try:
            yield temporary
        finally:
            with uninterrupted():
                _remove(temporary)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def remove_leftovers(folder: Path, output: str = "") -> None:
    """Remove what killed runs have left in a folder, where a file `output` is to be written."""
    names: list[str] = []
    with suppress(OSError):
        names = os.listdir(folder)
    for name in (name for name in names if name.endswith((".tmp", ".lock"))):
        with suppress(OSError):  # Its run lives, or it is another user's.
            if found := _OURS.fullmatch(name):
                with locked(folder / f"{found[1]}{LOCK}", folder / name, seconds=0):
                    _remove(folder / f"{found[1]}{_TEMPORARY}")
            elif (found := _UNMARKED.fullmatch(name)) and (
                _OUR_NAMES.fullmatch(found[1]) or (output and found[1] == output[:_NAME_CHARS])
            ):
                _remove(folder / name)
