"""What a reader sees in the lines of plain text: headings, list items and quoted replies."""

import re
from collections.abc import Sequence
from itertools import chain

STOP = r"[.!?…。！？؟।]"
CLOSERS = r"""["'”’»)\]」』）]*"""
HEADING_WORDS = 12

_FINISHED = re.compile(rf"(?:{STOP}|:){CLOSERS}$")
_FIRST_ITEM = re.compile(r"(?:[-*+•◦▪‣]|\(?1[.)])\s+\S")
# Wrapped prose can begin a line so too, as when "on May" ends the line before "5. It rained".
_LATER_ITEM = re.compile(r"(?:[–—]|\(?(?:\d{1,2}|[a-z])[.)])\s+\S")
_INNER_STOP = re.compile(rf"[^\W\d]{{4}}{STOP} ")
_QUOTE_MARKS = re.compile(r"(?:>[ \t]*)+")


def is_finished(line: str) -> bool:
    return _FINISHED.search(line[-8:]) is not None


def starts_item(line: str, previous: str = "", in_list: bool = False) -> bool:
    """Tell whether a line begins an item of a list. Both lines are stripped."""
    is_expected = in_list or not previous or is_finished(previous)
    return bool(_FIRST_ITEM.match(line) or (is_expected and _LATER_ITEM.match(line)))


def quote_marks(line: str, in_quote: bool) -> str:
    """Return the marks that begin a line of a quoted reply. "> 5 mg" has none."""
    marks = _QUOTE_MARKS.match(line)
    if marks is None:
        return ""
    following = line[marks.end() : marks.end() + 1]
    is_comparison = following == "=" or (following.isdigit() and not in_quote)
    return "" if is_comparison else marks[0]


def is_heading(paragraph: str, before: str, after: str) -> bool:
    """Tell a short line with no stop that stands over more text. It may be numbered."""
    if not after or len(paragraph) > 10 * HEADING_WORDS or len(paragraph.split()) > HEADING_WORDS:
        return False
    if starts_item(paragraph) and (
        not paragraph[0].isdigit() or starts_item(before) or starts_item(after)
    ):
        return False
    return not (is_finished(paragraph) or paragraph[:1].islower() or _INNER_STOP.search(paragraph))


def headings(text: str, sentences: Sequence[tuple[int, int]]) -> list[bool]:
    """Tell which of a text's sentences, given by their offsets, are lines that are headings."""
    own = ["", *(text[start:end] for start, end in sentences), ""]
    edges = [0, *chain(*sentences), len(text)]
    breaks = ["\n" in text[end:start] for end, start in zip(edges[::2], edges[1::2], strict=True)]
    has_stops = 4 * sum(map(is_finished, own)) >= len(sentences)
    return [
        has_stops
        and (at == 0 or breaks[at])
        and breaks[at + 1]
        and is_heading(own[at + 1], own[at], own[at + 2])
        for at in range(len(sentences))
    ]
