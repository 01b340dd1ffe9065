"""Joining whole sentences into chunks, with few calls of a `size` that may be costly."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from ..trees import Span


def packed(
    count: int, paragraph_ends: Sequence[int], share_of: Callable[[int, int], float]
) -> Iterator[Span]:
    """Yield runs of `count` sentences, each of which fits alone.

    `share_of` says how much of a chunk a run would fill. `paragraph_ends` ascend, up to `count`.
    """
    start = 0
    while start < count:
        end = _farthest(start, count, share_of)
        whole = bisect_right(paragraph_ends, end)
        if whole and start < (earlier := paragraph_ends[whole - 1]) < end:
            # A paragraph that must be cut anyway is no reason to leave a chunk less than half full.
            after = paragraph_ends[whole]
            share = share_of(start, earlier)
            if share <= 1 and (share >= 0.5 or _farthest(earlier, after, share_of) == after):
                end = earlier
        yield start, end
        start = end


def _farthest(start: int, last: int, share_of: Callable[[int, int], float]) -> int:
    """Double the run and then bisect, so that what is measured is never much more than fits."""
    fitting, too_long = start + 1, last + 1
    while too_long - fitting > 1:
        end = min(2 * fitting - start, last) if too_long > last else (fitting + too_long) // 2
        if share_of(start, end) <= 1:
            fitting = end
        else:
            too_long = end
    return fitting
