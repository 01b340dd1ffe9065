"""Keeping a second run away from a file or a folder that one is writing to."""

import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import wraps
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..errors import ConfigError, OutputError
from .reading import STDIN, PathLike
from .receipts import drop_orphaned_receipts
from .temporary import LOCK, hidden_beside, locked, remove_leftovers
from .writing import check_writable, is_stream, names_folder, real_path, writing_to

# A run that looks for leftovers holds each lock for a moment.
_PATIENCE_SECONDS = 0.1
# A command claims its output at its start, and the functions that it calls claim it again.
_holders: dict[Path, tuple[int, int]] = {}


class BusyError(ConfigError):
    """Another run has claimed this output."""


def is_claimed_here(path: PathLike) -> bool:
    """Tell whether a thread of this process has claimed it."""
    process, _ = _holders.get(real_path(path), (None, None))
    return process == os.getpid()


def claimed(folder: PathLike | None) -> AbstractContextManager[None]:
    """Refuse at once if another run has the folder. A run that saves nothing leaves nothing."""
    if folder is None:
        return nullcontext()
    if (real := real_path(folder)).is_file():
        raise ConfigError(f"{folder} is a file. Name a folder.")
    return _holding(folder, real / LOCK, "folder")


def claimed_file(path: PathLike | None) -> AbstractContextManager[None]:
    """Do the same for a file. Any number of runs may add to a stream."""
    if path is None or is_stream(path):
        return nullcontext()
    if (real := real_path(path)).is_dir():
        raise OutputError(f"{path} is a folder. Choose another name.")
    code = f"{zlib.crc32(os.fsencode(real.name)):08x}"
    return _holding(path, hidden_beside(real, code, LOCK), "file")


def claiming_output(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command hold its `output`, a file or DIR/, from its start to its end."""

    @wraps(command)
    def claiming(*, output: PathLike | None, **given: Any) -> None:
        name = "" if output in (None, STDIN) else str(output)
        is_folder = isinstance(output, str) and names_folder(name)
        with (claimed if is_folder else claimed_file)(name or None):
            command(output=output, **given)

    return claiming


@contextmanager
def _holding(path: PathLike, lock: Path, kind: str) -> Iterator[None]:
    real, holder = real_path(path), (os.getpid(), threading.get_ident())
    if _holders.get(real) == holder:
        yield
        return
    check_writable(path)
    with ExitStack() as stack:
        new_folders = list(takewhile(lambda folder: not folder.exists(), lock.parents))
        stack.callback(_remove_if_empty, new_folders)
        with writing_to(path):
            lock.parent.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(locked(lock, real, _PATIENCE_SECONDS))
            except (TimeoutError, PermissionError) as error:
                advice = f"Wait for it, or choose another {kind}."
                if isinstance(error, PermissionError):
                    advice += f" If that run, which is another user's, has ended, delete {lock}."
                raise BusyError(f"Another run is writing to {path}. {advice}") from error
        if not is_claimed_here(lock.parent):  # Or each shard would search its whole folder.
            remove_leftovers(lock.parent, real.name)
            drop_orphaned_receipts(lock.parent)
        _holders[real] = holder
        stack.callback(_holders.pop, real)
        yield


def _remove_if_empty(folders: list[Path]) -> None:
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()
