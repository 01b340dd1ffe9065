"""Progress bars on standard error."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress_bar(
    items: Iterable[Any] | None = None,
    *,
    description: str,
    total: int | None = None,
    unit: str = "sentences",
    show: bool = True,
) -> tqdm:
    """Return a bar that stays hidden for short work, and is sparing when it goes to a log."""
    return tqdm(
        items,
        desc=description,
        total=total,
        unit=f" {unit}",
        disable=not show,
        delay=2,
        mininterval=0.2 if sys.stderr.isatty() else 20,
        maxinterval=60,
    )
