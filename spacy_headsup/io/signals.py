"""Ending cleanly when the process is told to stop."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

_TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def _postponing(numbers: Iterable[int], meanwhile: Callable[[int], None]) -> Iterator[None]:
    """Catch these signals, and send the first of them again once the block has ended."""
    caught: list[int] = []

    def handle(number: int, _: object) -> None:
        caught.append(number)
        if len(caught) == 1:
            meanwhile(number)

    can_handle = threading.current_thread() is threading.main_thread()
    usual = {number: signal.signal(number, handle) for number in numbers if can_handle}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def cleaning_up() -> Iterator[None]:
    """Run the block's `finally` clauses before a termination. A program's own handlers stay."""

    def unwind(number: int) -> None:
        raise SystemExit(128 + number)

    with _postponing((n for n in _TERMINATIONS if signal.getsignal(n) is signal.SIG_DFL), unwind):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Finish a few quick steps that belong together before the process stops."""
    known = (n for n in (*_TERMINATIONS, signal.SIGINT) if signal.getsignal(n) is not None)
    with _postponing(known, lambda _: None):
        yield
