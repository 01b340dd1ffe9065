"""Reading text as people save it."""

import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
from xopen import xopen

from ..errors import HeadsupWarning, InputError

PathLike = str | os.PathLike[str]

STDIN = "-"
MAX_LINE_CHARS = 20_000_000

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


def suffix_of(path: PathLike) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def display_name(path: PathLike) -> str:
    if path == STDIN:
        return "standard input"
    return str(path).encode("utf-8", "surrogateescape").decode("utf-8", "replace")


@contextmanager
def opened(path: PathLike) -> Iterator[Any]:
    """Yield the bytes of a file or of `-`, unpacked. Inside, any failure is an InputError."""
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            if path != STDIN:  # With no name to go by, xopen goes by the content.
                raw = stack.enter_context(open(raw.fileno(), "rb", closefd=False))
            yield xopen(raw, "rb", threads=0)
    except (InputError, MemoryError, Warning):
        raise
    except UnicodeError as error:
        problem = f"cannot be decoded ({error}). Save it as UTF-8."
        raise InputError(display_name(path), problem) from error
    except Exception as error:  # Each decompressor has errors of its own.
        cause = getattr(error, "strerror", None) or f"its packed data is damaged: {error}"
        raise InputError(display_name(path), f"cannot be read ({cause}).") from error


def _encoding_of(head: bytes) -> str | None:
    # Without NULs, a few bytes of Windows-1252 would pass for Chinese in unmarked UTF-16.
    choices = ["utf_8", "utf_16", "utf_32", *(("utf_16_le", "utf_16_be") if 0 in head else ())]
    found = charset_normalizer.from_bytes(head, cp_isolation=choices, threshold=1.0).best()
    return found.encoding if found else None


def read_lines(
    path: PathLike, encoding: str | None = None, skip: Callable[[InputError], None] | None = None
) -> Iterator[str]:
    """Stream the lines of a file or of `-`, without line ends and byte-order marks.

    Given `skip`, a line past the first that is not text is reported to it and comes out blank.
    """
    name, number, warned = display_name(path), 0, False
    with opened(path) as raw, _as_text(raw, name, encoding) as text:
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


@contextmanager
def _as_text(raw: Any, name: str, given: str | None) -> Iterator[io.TextIOWrapper]:
    head = raw.peek(1024)[:1024]
    found = _encoding_of(head) or _encoding_of(head[:-2])  # It may end in half an emoji.
    try:
        text = io.TextIOWrapper(
            raw, given or found or "utf_8", None if given else "surrogateescape"
        )
    except LookupError as error:
        raise InputError(name, f"there is no encoding called {given!r}.") from error
    try:
        yield text
    finally:
        text.detach()  # Standard input is not ours to close.


def _as_windows_1252(line: str, name: str, number: int) -> str:
    """Decode one line, as a corpus is often joined files. A line is too little to detect on."""
    decoded = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    if not _UNDECODED_RUN.search(decoded):
        return decoded
    problem = "this is neither UTF-8 nor Windows-1252. Save it as UTF-8, or name its encoding."
    raise InputError(name, problem, number)
