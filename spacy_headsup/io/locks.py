"""Keeping a second run out of a folder that one is working in."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import ConfigError
from .reading import NOTES, PathLike
from .writing import writing_to

# A command claims its folder at its start, and the functions that it calls claim it again.
_held: set[tuple[int, Path]] = set()


@contextmanager
def claimed(folder: PathLike | None) -> Iterator[None]:
    """Refuse at once if another run has the folder. A run that saves nothing leaves nothing."""
    if folder is None or (key := (threading.get_ident(), Path(folder).resolve())) in _held:
        yield
        return
    if key[1].is_file():
        raise ConfigError(f"{folder} is a file. Name a folder.")
    file = key[1] / NOTES / "lock"
    new_folders = list(takewhile(lambda own: not own.exists(), file.parents))
    with ExitStack() as stack:
        with writing_to(folder):
            file.parent.mkdir(parents=True, exist_ok=True)
            with suppress(Timeout):
                stack.enter_context(FileLock(file).acquire(blocking=False))
                _held.add(key)
        if key not in _held:
            raise ConfigError(
                f"Another run is writing to {folder}. Wait for it, or choose another folder."
            )
        try:
            yield
        finally:
            _held.remove(key)
            with suppress(OSError):
                file.unlink()
                for own in new_folders:
                    own.rmdir()
