"""The places at which a sentence may start: in a run of marks that holds a stop."""

import re
from collections.abc import Container, Iterator
from string import digits
from typing import NamedTuple

import regex

from ..trees.sentence import STOPS

# Greek asks with a semicolon, and keyboards give Armenian and Amharic a colon for their stop.
_GAP = regex.compile(
    rf"[{STOPS};:፡](?:(?<=[{STOPS}])|(?<=\p{{Greek}}\W{{0,3}};)"
    r"|(?<=[\p{Armenian}\p{Ethiopic}][\W\d]{0,12}[:፡]))(?<!\w፡(?!፡))[^\p{L}\p{N}]*"
)
_MOST_PLACES = 6
_AFTER_SPACE = re.compile(r"(?<=\s)(?=\S|\Z)")


class Gap(NamedTuple):
    """From a stop up to the next word. At most one sentence starts in it."""

    start: int
    end: int
    places: list[int]


def find_gaps(text: str, among: Container[int] | None = None) -> Iterator[Gap]:
    """Yield the gaps that have a place. Given `among`, only those offsets are places."""
    for match in _GAP.finditer(text):
        (start, end), marks = match.span(), match[0]
        if end == len(text) or (marks == "." and (text[end].islower() or text[end] in digits)):
            continue
        places = [start + place.start() for place in _AFTER_SPACE.finditer(marks)]
        places = places or [at for at in range(start + 1, end + 1) if text[at] not in STOPS]
        if places := [at for at in places if among is None or at in among]:
            yield Gap(start, end, places[-_MOST_PLACES:])
