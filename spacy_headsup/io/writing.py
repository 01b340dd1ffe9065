"""Writing so that nothing is lost: whole files or none, and never over an input."""

import errno
import gzip
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from ..errors import ConfigError, OutputError
from .access import Access, created
from .reading import STDIN, PathLike
from .temporary import remove_leftovers, temporary_beside
from .terminal import guarded

_DESCRIPTOR = re.compile(r"/dev/std(in|out|err)|/(dev|proc/\w+)/fd/\d+")


def real_path(path: PathLike) -> Path:
    """Follow every link. `Path.resolve` would meet a loop with a traceback."""
    try:
        os.stat(path)
    except OSError as error:
        if error.errno == errno.ELOOP:
            problem = "leads through a link that loops. Mend the link, or give another name."
            raise ConfigError(f"{path} {problem}") from error
    return Path(os.path.realpath(path))


def is_stream(path: PathLike) -> bool:
    """Tell whether this is a pipe, a device or an open descriptor, which is only ever added to."""
    file = Path(path)
    names = (os.path.abspath(file), *([str(file.readlink())] if file.is_symlink() else []))
    is_special = file.exists() and not (file.is_file() or file.is_dir())
    return is_special or any(map(_DESCRIPTOR.fullmatch, names))


def names_folder(name: str) -> bool:
    return name.endswith(("/", os.sep)) or os.path.isdir(name)


@contextmanager
def writing_to(path: PathLike) -> Iterator[None]:
    """Name the output, not a temporary file, when the disk is full or a folder is closed to us."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.__cause__ if isinstance(error, OutputError) else error
        if not isinstance(cause, OSError):
            raise
        raise OutputError(f"Cannot write to {path} ({cause.strerror or cause}).") from cause


def check_writable(path: PathLike) -> None:
    """Find out before the work starts whether its result can be saved."""
    target = real_path(path)
    folder = next(
        p for p in (target, *target.parents) if p.is_dir() or (p != target and p.exists())
    )
    with writing_to(path), tempfile.TemporaryFile(dir=folder):
        if target.is_file() and not os.access(target, os.W_OK):
            raise PermissionError("the file is read-only")


def check_apart(output: PathLike, *others: PathLike | None) -> None:
    """Refuse an output that is an input or another output, under any name."""
    file = real_path(output)
    for other in (real_path("/dev/stdin" if p == STDIN else p) for p in others if p):
        is_same = file.is_file() and other.exists() and file.samefile(other)
        is_inside = file.is_file() and file.is_relative_to(other)
        if is_same or is_inside or (file == other and not is_stream(output)):
            raise ConfigError(f"{output} is the input, or another output. Write somewhere else.")


def check_outside(source: str, *outputs: PathLike | None) -> None:
    """Refuse to write into a folder while it is being read."""
    for output in outputs if Path(source).is_dir() else ():
        if output and real_path(output).is_relative_to(real_path(source)):
            raise ConfigError(f"{output} is the input, or lies in it. Write somewhere else.")


@contextmanager
def replacing(
    path: PathLike, rename: Callable[[Path, Path], object] = os.replace, like: Access | None = None
) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once it is whole. A `.gz` is packed.

    It keeps the access of the file that it replaces, but is no more readable than `like`.
    """
    with writing_to(path):
        if is_stream(path):
            with open(path, "ab") as file:
                yield guarded(file)
            return
        with temporary_beside(target := real_path(path)) as temporary:
            with created(temporary, Access.for_new(target, like)) as file:
                is_packed = str(path).lower().endswith(".gz")
                packer: Any = (
                    gzip.GzipFile("", "wb", 6, file, 0) if is_packed else nullcontext(file)
                )
                with packer as stream:
                    yield stream
                file.flush()
                os.fsync(file.fileno())  # Or a power cut could leave the name without the content.
            rename(temporary, target)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Write under a name that we chose. For one that a user chose, see `write_output`."""
    remove_leftovers(Path(path).parent, Path(path).name)
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
