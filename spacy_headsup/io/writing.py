"""Writing so that nothing is lost: whole files or none, and only over our own."""

import gzip
import os
import re
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ..errors import ConfigError, InputError, OutputError
from .reading import STDIN, PathLike, opened, suffix_of

_DESCRIPTOR = re.compile(r"/dev/std(in|out|err)|/(dev|proc/\w+)/fd/\d+")
# A reader would expect a certain format behind each of these.
_TELLING_SUFFIXES = (
    ".csv .tsv .json .jsonl .ndjson .spacy .mrg .psd .ptb .conllu .conll .html .htm .svg .tex "
    ".xml .png .jpg .pdf .doc .docx .xls .xlsx .ods .parquet .zip .tar .bz2 .xz .zst .safetensors"
)
_STAMP_NS = 10**7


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
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once it is whole. A `.gz` is packed."""
    with writing_to(path):
        if is_stream(path):
            with open(path, "ab") as file:
                yield file
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
        try:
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
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Write under a name that we chose. For one that a user chose, see `FileKind`."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def _start(path: Path) -> bytes:
    with opened(path) as file:
        return file.read(1 << 16)


@dataclass(frozen=True)
class FileKind:
    """A kind of output, and how to tell that we wrote a file of it."""

    name: str
    suffixes: str
    # A pattern that is found in what `read` gives of our files, and of no others.
    signature: bytes
    read: Callable[[Path], bytes] = _start

    def stamp(self, path: Path) -> None:
        """Mark a file in the last digits of its time, as labelled trees look like anyone's."""
        status = path.stat()
        stamped = status.st_mtime_ns // _STAMP_NS * _STAMP_NS + self._mark(status.st_size)
        with suppress(OSError):  # Some network disks refuse.
            os.utime(path, ns=(status.st_atime_ns, stamped))

    def _mark(self, size: int) -> int:
        return 100 * zlib.crc32(f"{self.name} {size}".encode()) % _STAMP_NS  # NTFS counts 100 ns.

    def has_stamp(self, path: Path) -> bool:
        return path.stat().st_mtime_ns % _STAMP_NS == self._mark(path.stat().st_size)

    def wrote(self, path: Path) -> bool:
        with suppress(InputError):
            return path.is_file() and (
                self.has_stamp(path) or re.search(self.signature, self.read(path)) is not None
            )
        return False

    def check(self, path: PathLike) -> None:
        """Refuse a path that holds someone else's file, or that cannot be written."""
        if is_stream(path):
            return
        own = Path(path)
        if own.is_dir() or (own.exists() and own.stat().st_size and not self.wrote(own)):
            raise OutputError(
                f"{path} is there already, and is not {self.name} that spacy-headsup wrote. "
                "Choose another name, or delete it first."
            )
        check_writable(path)

    def check_suffix(self, path: PathLike) -> None:
        suffix = suffix_of(path)
        if suffix in _TELLING_SUFFIXES.split() and suffix not in self.suffixes.split():
            advice = f"End the name in {self.suffixes.split()[0]}."
            raise ConfigError(f"{path} would hold {self.name}, which is not {suffix}. {advice}")

    def check_output(self, path: PathLike | None, *others: PathLike | None) -> None:
        """Make every check of a command's output. `others` are its inputs and other outputs."""
        if path is not None:
            check_apart(path, *others)
            self.check_suffix(path)
            self.check(path)

    @contextmanager
    def replacing(self, path: PathLike) -> Iterator[IO[bytes]]:
        self.check(path)
        with replacing(path) as file:
            yield file
        if not is_stream(path):
            self.stamp(Path(path))

    def write(self, path: PathLike, content: str | bytes) -> None:
        with self.replacing(path) as file:
            file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def updating_folder(path: PathLike, stale: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield an empty folder, and move its files into `path` once all are whole.

    Whatever else is there stays, but for the `stale` names that were not written again.
    """
    target, is_new = Path(path), not Path(path).exists()
    staging = target / f".{uuid.uuid4().hex[:8]}.tmp"
    with writing_to(path):
        staging.mkdir(parents=True)
        try:
            yield staging
            written = {file.relative_to(staging) for file in staging.rglob("*") if file.is_file()}
            usual = staging.stat().st_mode & 0o666  # safetensors would give 0600.
            for name in written:
                old = target / name
                old.parent.mkdir(parents=True, exist_ok=True)
                (staging / name).chmod(old.stat().st_mode if old.exists() else usual)
                (staging / name).replace(old)
            for name in set(map(Path, stale)) - written:
                (target / name).unlink(missing_ok=True)
        finally:
            shutil.rmtree(staging)
            if is_new and not any(target.iterdir()):
                target.rmdir()
