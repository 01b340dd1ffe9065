"""What a reader sees in the lines of plain text: headings, list items and quoted replies."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..trees.sentence import NOTE_MARK, REMARK, STOPS

STOP = f"[{STOPS}]"
CLOSERS = r"""["'“”’«»)\]」』）]*"""
HEADING_WORDS, _SHORT_LINE = 12, 55
FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?:[ \t]*(?:#.*)?\n){0,9}[\"']?[\w -]{1,40}[\"']? *[:=]"
    r"(?s:.*?)\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)"
)
SENTENCE_END = re.compile(rf"{STOP}{CLOSERS}(?:\s|$|\[)|[。！？]")

# Speech may break off with a dash.
_FINISHED = re.compile(rf"""(?:{STOP}|:|[-–—]["”’»]){CLOSERS}(?:\s?(?:{NOTE_MARK}|{REMARK}))*$""")
SMALL_WORDS = "an?|and|as|at|but|by|de|for|from|in|of|on|or|the|to|van|von|with"
_DANGLING = re.compile(rf"(?:[,;-]|\b(?:{SMALL_WORDS})|^\w+)$")
_FIRST_ITEM = re.compile(r"(?:[-*+•◦▪‣]|\(?1[.)])\s+\S")
# Wrapped prose can begin a line so too, as when "on May" ends the line before "5. It rained".
_LATER_ITEM = re.compile(r"(?:[–—]|\(?(?:\d{1,2}|[a-z])[.)])\s+\S")
_INNER_STOP = re.compile(rf"[^\W\d]{{4}}{STOP} ")
_QUOTE_MARKS = re.compile(r"(?:>[ \t]*)+")


def is_finished(line: str) -> bool:
    return _FINISHED.search(line[-30:]) is not None


def may_part_sentences(line: str, following: str) -> bool:
    """Tell a line with no stop, which does not plainly go on, from a next that has a capital."""
    is_new = following[:1].isupper() and not following.isupper()
    return is_new and not (is_finished(line) or _DANGLING.search(line[-30:]))


def has_a_sentence_a_line(lines: Sequence[str]) -> bool:
    """Beginners end a line in place of a stop. Wrapped lines seldom start with a capital."""
    breaks = [pair for pair in pairwise(lines) if all(pair) and not is_finished(pair[0])]
    parting = [line for line, following in breaks if may_part_sentences(line, following)]
    inner_stops = sum(len(_INNER_STOP.findall(line)) for line in lines)
    is_telling = len(parting) > 2 or all(len(line) < _SHORT_LINE for line in parting)
    return is_telling and len(parting) > max(len(breaks) / 2, inner_stops)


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
