"""Reading text as people save it, and writing so that nothing is lost."""

import codecs
import gzip
import io
import json
import os
import re
import shutil
import sys
import tempfile
import uuid
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

from ..errors import HeadsupWarning, InputError

PathLike = str | os.PathLike[str]

STDIN = "-"
MAX_LINE_CHARS = 20_000_000

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")
# Western text has accents and quotes here and there; other scripts have long runs of high bytes.
_UNDECODED_RUN = re.compile("[\x80-\U0010ffff]{5}")


def list_files(path: PathLike) -> list[Path]:
    """Return the file itself, or a folder's visible files at any depth, sorted by name."""
    root = Path(path)
    if not root.is_dir():
        return [root]
    return sorted(
        file
        for file in root.rglob("*")
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(root).parts)
    )


def read_lines(
    path: PathLike, encoding: str | None = None, skip: Callable[[InputError], None] | None = None
) -> Iterator[str]:
    """Stream the lines of a file, a gzip file or `-`, without line ends and byte-order marks.

    UTF-8, UTF-16 and UTF-32 are detected. Windows-1252 is read with a warning. Given `skip`, a
    line past the first that is not text is reported to it and comes out blank.
    """
    name = "standard input" if path == STDIN else path
    number, warned = 0, False
    try:
        with ExitStack() as stack:
            text = _open_text(path, encoding, stack)
            while line := text.readline(MAX_LINE_CHARS + 1):
                number += 1
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_CHARS:
                    problem = f"the line is over {MAX_LINE_CHARS:,} characters long. Split it."
                    raise InputError(name, problem, number)
                try:
                    if "\0" in line:
                        raise InputError(name, "this is not text (it has NUL bytes).", number)
                    if _UNDECODED.search(line):
                        line = _as_windows_1252(line, name, number)
                        if not warned:
                            message = f"{name}, line {number}: not UTF-8, so read as Windows-1252."
                            warnings.warn(message, HeadsupWarning, stacklevel=2)
                            warned = True
                except InputError as error:
                    if skip is None or number == 1:
                        raise
                    skip(error)
                    line = ""
                yield line.replace("\ufeff", "")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(name, f"the gzip data is damaged ({error}). Get it again.") from error
    except UnicodeError as error:
        raise InputError(name, f"cannot be decoded ({error}). Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(name, f"cannot be read ({error.strerror}).") from error


def _open_text(path: PathLike, encoding: str | None, stack: ExitStack) -> io.TextIOWrapper:
    if path == STDIN:
        raw: Any = sys.stdin.buffer
    else:
        raw = stack.enter_context(Path(path).open("rb"))  # noqa: SIM115 (the stack closes it)
    if not hasattr(raw, "peek"):
        raw = io.BufferedReader(raw)
    if raw.peek(2)[:2] == b"\x1f\x8b":
        raw = stack.enter_context(gzip.GzipFile(fileobj=raw))
    try:
        text = io.TextIOWrapper(
            raw,
            encoding=encoding or _detect_encoding(raw.peek(1024)[:1024]),
            errors="strict" if encoding else "surrogateescape",
        )
    except LookupError as error:
        raise InputError(path, f"there is no encoding called {encoding!r}.") from error
    stack.callback(text.detach)  # Standard input is not ours to close.
    return text


def _detect_encoding(head: bytes) -> str:
    for mark, encoding in _BOMS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 8 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _as_windows_1252(line: str, name: PathLike, number: int) -> str:
    decoded = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    if _UNDECODED_RUN.search(decoded):
        problem = "this is neither UTF-8 nor Windows-1252. Save it as UTF-8, or name its encoding."
        raise InputError(name, problem, number)
    return decoded


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary name for a file or folder, and move it to `path` once it is whole."""
    target = Path(path).resolve()
    if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
        yield Path(path)  # A device or a pipe, such as /dev/stdout, must not be replaced.
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield temporary
        if temporary.is_dir() and target.is_dir():
            # A folder cannot be renamed over another, so the old one steps aside first.
            old = target.rename(temporary.with_suffix(".old"))
            temporary.rename(target)
            shutil.rmtree(old)
        else:
            temporary.replace(target)
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        else:
            temporary.unlink(missing_ok=True)


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode("utf-8"))


def pack_folder(save: Callable[[Path], None]) -> dict[str, bytes]:
    """Return the files that `save` writes into a folder, by their relative names."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "packed")
        save(folder)
        return {
            file.relative_to(folder).as_posix(): file.read_bytes() for file in list_files(folder)
        }


@contextmanager
def unpacked_folder(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yield a temporary folder that holds what `pack_folder` returned."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve()
        for name, data in files.items():
            if not (folder / name).resolve().is_relative_to(folder):
                raise InputError("The saved bytes", f"{name!r} lies outside their folder.")
            write_bytes(folder / name, data)
        yield folder


def write_versioned(path: PathLike, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Write a JSON object that names its format and version."""
    record = {"format": kind, "version": version, **content}
    write_text(path, json.dumps(record, ensure_ascii=False, indent=1) + "\n")


def read_versioned(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Read what `write_versioned` wrote, at this version or an earlier one."""
    try:
        record = json.loads("\n".join(read_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(path, f"not a {kind} file ({error.msg}).", error.lineno) from error
    check_version(path, record, kind, version)
    return cast(dict[str, Any], record)


def check_version(path: PathLike, record: object, kind: str, version: int) -> None:
    if not isinstance(record, dict) or record.get("format") != kind:
        raise InputError(path, f"not a {kind} file.")
    found = record.get("version")
    if not isinstance(found, int) or found > version:
        problem = f"its format version is {found}, and this release reads up to {version}."
        raise InputError(path, f"{problem} Upgrade spacy-headsup.")


@contextmanager
def expecting_fields(path: PathLike, kind: str) -> Iterator[None]:
    """Report a missing or ill-typed field as damage to the file that it came from."""
    try:
        yield
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise InputError(path, f"this {kind} file is damaged ({error!r}).") from error
