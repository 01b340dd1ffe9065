"""Keeping users' text from steering a terminal. A pipe or a file gets it unchanged."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def spelled_out(text: str) -> str:
    """Write each control character as its code, as in \\x1b."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def as_shown(text: str, stream: Any) -> str:
    return spelled_out(text) if stream.isatty() else text


class _Terminal:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, data: str | bytes) -> int:
        text = data if isinstance(data, str) else data.decode(errors="backslashreplace")
        shown = as_shown(text, self._stream)
        self._stream.write(shown if isinstance(data, str) else shown.encode())
        return len(data)

    def writelines(self, lines: Iterable[str | bytes]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def guarded(stream: Any) -> Any:
    return _Terminal(stream) if stream.isatty() else stream


@contextmanager
def guarding_stdout() -> Iterator[None]:
    with redirect_stdout(guarded(sys.stdout)):
        yield
