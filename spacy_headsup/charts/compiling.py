"""Compiling the charts' loops with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator. What it compiles is kept on disk, if any folder will take it."""

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # The install and the home are both read-only.
            return njit(nogil=True, **options)(function)

    return compiled
