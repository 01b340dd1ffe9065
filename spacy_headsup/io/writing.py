"""Writing so that nothing is lost: whole files or none, and never over an input."""

import gzip
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from ..errors import ConfigError, OutputError
from .reading import STDIN, PathLike
from .signals import cleaning_up, uninterrupted
from .terminal import guarded

_DESCRIPTOR = re.compile(r"/dev/std(in|out|err)|/(dev|proc/\w+)/fd/\d+")


def is_stream(path: PathLike) -> bool:
    """Tell whether this is a pipe, a device or an open descriptor, which is only ever added to."""
    own = Path(path)
    names = (os.path.abspath(own), *([str(own.readlink())] if own.is_symlink() else []))
    is_special = own.exists() and not (own.is_file() or own.is_dir())
    return is_special or any(map(_DESCRIPTOR.fullmatch, names))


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
    target = Path(path).resolve()
    folder = next(
        p for p in (target, *target.parents) if p.is_dir() or (p != target and p.exists())
    )
    with writing_to(path), tempfile.TemporaryFile(dir=folder):
        if target.is_file() and not os.access(target, os.W_OK):
            raise PermissionError("the file is read-only")


def check_apart(output: PathLike, *others: PathLike | None) -> None:
    """Refuse an output that is an input or another output, under any name."""
    own = Path(output)
    for other in (Path("/dev/stdin" if p == STDIN else p) for p in others if p):
        is_same = own.is_file() and other.exists() and own.samefile(other)
        is_inside = own.is_file() and own.resolve().is_relative_to(other.resolve())
        if is_same or is_inside or (own.resolve() == other.resolve() and not is_stream(own)):
            raise ConfigError(f"{output} is the input, or another output. Write somewhere else.")


def check_outside(source: str, *outputs: PathLike | None) -> None:
    """Refuse to write into a folder while it is being read."""
    for output in outputs if Path(source).is_dir() else ():
        if output and Path(output).resolve().is_relative_to(Path(source).resolve()):
            raise ConfigError(f"{output} is the input, or lies in it. Write somewhere else.")


@contextmanager
def temporary_beside(path: Path) -> Iterator[Path]:
    """Yield an unused name for a file or a folder, which is gone afterwards."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex[:8]}.tmp")
    with cleaning_up():
        try:
            yield temporary
        finally:
            with uninterrupted():
                shutil.rmtree(temporary, ignore_errors=True)
                temporary.unlink(missing_ok=True)


@contextmanager
def replacing(
    path: PathLike, rename: Callable[[Path, Path], object] = os.replace
) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once it is whole. A `.gz` is packed."""
    with writing_to(path):
        if is_stream(path):
            with open(path, "ab") as file:
                yield guarded(file)
            return
        with temporary_beside(target := Path(path).resolve()) as temporary:
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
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
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
