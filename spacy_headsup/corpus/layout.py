"""What a reader sees in the lines of plain text: headings, list items and quoted replies."""

import re

from ..trees.sentence import NOTE_MARK

STOP = r"[.!?…。！？؟।]"
CLOSERS = r"""["'”’»)\]」』）]*"""
HEADING_WORDS = 12
FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?:[ \t]*(?:#.*)?\n){0,9}[\"']?[\w -]{1,40}[\"']? *[:=]"
    r"(?s:.*?)\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)"
)
SENTENCE_END = re.compile(rf"{STOP}{CLOSERS}(?:\s|$|\[)|[。！？]")

# Speech may break off with a dash.
_FINISHED = re.compile(rf"""(?:{STOP}|:|[-–—]["”’»]){CLOSERS}(?:\s?(?:{NOTE_MARK}))*$""")
_FIRST_ITEM = re.compile(r"(?:[-*+•◦▪‣]|\(?1[.)])\s+\S")
# Wrapped prose can begin a line so too, as when "on May" ends the line before "5. It rained".
_LATER_ITEM = re.compile(r"(?:[–—]|\(?(?:\d{1,2}|[a-z])[.)])\s+\S")
_INNER_STOP = re.compile(rf"[^\W\d]{{4}}{STOP} ")
_RAISED_MARK = re.compile(r"[\d\s,;*†‡§()–-]+|(?:\[[^][]{1,40}\]\s*)+|[ivx]{1,5}|[a-d]")
_QUOTE_MARKS = re.compile(r"(?:>[ \t]*)+")


def is_finished(line: str) -> bool:
    return _FINISHED.search(line[-30:]) is not None


def is_note_mark(raised: str) -> bool:
    """Tell a raised note mark from the "th" of "19th"."""
    return _RAISED_MARK.fullmatch(raised.strip()) is not None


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
