"""Reading text as people save it."""

import io
import os
import re
import sys
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
from xopen import xopen

from ..errors import HeadsupWarning, InputError
from ..languages.code_pages import WESTERN, likelier_encoding

PathLike = str | os.PathLike[str]

STDIN = "-"
# The hidden folder of receipts. All else that we hide beside a user's files has it in its name.
NOTES = ".headsup"
MAX_LINE_CHARS = 20_000_000

# What Windows, macOS and file servers leave in a folder, and hide from its users.
_SYSTEM_FILES = {
    *("desktop.ini", "thumbs.db", "ehthumbs.db", "ehthumbs_vista.db", "$recycle.bin"),
    *("system volume information", "__macosx", "icon\r", "@eadir", "#recycle", "lost+found"),
}
_SAMPLED_BYTES = 1 << 20
_UNDECODED = re.compile("[\udc80-\udcff]")
# Western text has accents and quotes here and there. Read as Windows-1252, other scripts give long
# runs of them, and UTF-8 gives these pairs.
_NOT_WESTERN = re.compile("[^\0-\x7f]{5}|[ÂÃ][\xa0-\xbf]|â€")
_ENCODING_ADVICE = "Save it as UTF-8, or name its encoding with --encoding."


def list_files(path: PathLike, skipped: Counter[str] | None = None) -> list[Path]:
    """Return the file itself, or a folder's visible files at any depth, sorted by name.

    Links are followed, and what several names lead to is listed once. `skipped` counts the rest.
    """
    if not Path(path).is_dir():
        return [Path(path)]
    skipped = Counter() if skipped is None else skipped
    files, seen, pending = [], set(), deque([Path(path)])
    while pending:
        if (real := os.path.realpath(entry := pending.popleft())) in seen:
            skipped["links to what is read already"] += 1
        elif entry.is_dir():
            for child in sorted(entry.iterdir()):
                if _is_hidden(child.name.lower()):
                    skipped["hidden files"] += NOTES not in child.name
                else:  # Links come last, so that a file goes by its real name.
                    (pending.append if child.is_symlink() else pending.appendleft)(child)
        elif entry.is_file():
            files.append(entry)
        else:
            skipped["broken links and special files"] += 1
        seen.add(real)
    return sorted(files)


def _is_hidden(name: str) -> bool:
    # Word keeps a lock under ~$, and Windows notes where a download came from in Zone.Identifier.
    return name.startswith((".", "~$")) or name.endswith("zone.identifier") or name in _SYSTEM_FILES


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


def bounded(path: PathLike, pieces: Iterable[bytes], most: int, problem: str) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > most:
            raise InputError(display_name(path), problem)
        yield piece


def read_bytes(path: PathLike, most: int, problem: str) -> bytes:
    with opened(path) as file:
        return b"".join(bounded(path, iter(lambda: file.read(1 << 20), b""), most, problem))


def _encoding_of(head: bytes) -> str:
    # Without NULs, a few bytes of Windows-1252 would pass for Chinese in unmarked UTF-16.
    choices = ["utf_8", "utf_16", "utf_32", *(("utf_16_le", "utf_16_be") if 0 in head else ())]
    for cut in range(4 if len(head) > 4000 else 1):  # A sample may end in half a character.
        sample = head[: len(head) - cut]
        if found := charset_normalizer.from_bytes(sample, cp_isolation=choices, threshold=1).best():
            return found.encoding
    return WESTERN


def read_lines(
    path: PathLike,
    encoding: str | None = None,
    skip: Callable[[InputError], None] | None = None,
    declared: Callable[[bytes], str | None] | None = None,
) -> Iterator[str]:
    """Stream the lines of a file or of `-`, without line ends and byte-order marks.

    Given `skip`, a line past the first that is not text is reported to it and comes out blank.
    `declared` finds the encoding that a file's first bytes name.
    """
    name, number, is_told = display_name(path), 0, False
    with opened(path) as file:
        raw = file if path == STDIN else io.BufferedReader(file, _SAMPLED_BYTES)
        head = raw.peek(_SAMPLED_BYTES)
        known = encoding or (declared and declared(head))
        with _as_text(raw, name, known or _encoding_of(head)) as text:
            is_guess = not known and text.encoding == WESTERN
            if is_guess and 0 not in head and (other := likelier_encoding(head)):
                problem = f"the file is neither UTF-8 nor Windows-1252, but perhaps {other}."
                raise InputError(name, f"{problem} {_ENCODING_ADVICE}")
            while line := text.readline(MAX_LINE_CHARS + 1):
                number += 1
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_CHARS:
                    problem = f"the line is over {MAX_LINE_CHARS:,} characters long. Split it."
                    raise InputError(name, problem, number)
                if fault := _fault_of(line, text.encoding, is_guess):
                    if skip is None or number == 1 or is_guess:
                        raise InputError(name, fault, number)
                    skip(InputError(name, fault, number))
                    line = ""
                elif is_guess and not line.isascii() and not is_told:
                    message = f"{name} is not UTF-8, so it is read as Windows-1252."
                    warnings.warn(message, HeadsupWarning, stacklevel=2)
                    is_told = True
                yield line.replace("\ufeff", "")


def _fault_of(line: str, encoding: str, is_guess: bool) -> str | None:
    if "\0" in line:
        return "this is not text (it has NUL bytes)."
    if is_guess and (_UNDECODED.search(line) or _NOT_WESTERN.search(line)):
        return f"the file is neither UTF-8 nor Windows-1252 throughout. {_ENCODING_ADVICE}"
    if _UNDECODED.search(line):
        return f"this line cannot be decoded as {encoding}. {_ENCODING_ADVICE}"
    return None


@contextmanager
def _as_text(raw: Any, name: str, encoding: str) -> Iterator[io.TextIOWrapper]:
    try:
        text = io.TextIOWrapper(raw, encoding, "surrogateescape")
    except LookupError as error:
        raise InputError(name, f"there is no encoding called {encoding!r}.") from error
    try:
        yield text
    finally:
        text.detach()  # Standard input is not ours to close.
