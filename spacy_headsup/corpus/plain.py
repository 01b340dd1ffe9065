"""Plain text: telling the line ends that only wrap from those that end a paragraph."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import chain, pairwise
from typing import NamedTuple

from ..trees.sentence import is_unspaced_script
from .layout import CLOSERS, STOP, is_finished, is_heading, quote_marks, starts_item
from .records import Lookahead, Record

# A longer paragraph becomes several records, so that a book on one line streams too.
PARAGRAPH_CHARS = 50_000

_SENTENCE_END = re.compile(rf"{STOP}{CLOSERS}(?:\s|$)|[。！？]")
_FIRST_LETTER = re.compile(rf"(?:\A|{STOP}{CLOSERS}\s)\W{{0,9}}([^\W\d])")
# Where to cut, best first. Three letters before the stop rule out "Mr." and "U.S.".
_CUTS = (
    re.compile(rf"(?<=[^\W\d]{{3}})(?<!Mrs){STOP}{CLOSERS}\s+(?=[^\sa-z])|[。！？]{CLOSERS}"),
    re.compile(r"\s+"),
)
_NARROWEST, _WIDEST = 20, 200
# Editors wrap raggedly, so a line counts as full a little short of the width.
_FULL = 0.8


class Lines(StrEnum):
    """What a line of plain text is."""

    auto = "auto"
    sentence = "sentence"
    paragraph = "paragraph"
    wrapped = "wrapped"


def cut_text(text: str, size: int) -> Iterator[str]:
    """Yield pieces of at most `size` characters, cut after a sentence if one ends near."""
    start = 0
    while len(text) - start > size:
        ends = (
            [match.end() for match in cut.finditer(text, start + size // 2, start + size)]
            for cut in _CUTS
        )
        end = next((found[-1] for found in ends if found), start + size)
        yield text[start:end]
        start = end
    yield text[start:]


class _Line(NamedTuple):
    number: int
    # Where its text starts in the file. A line end counts as one character.
    offset: int
    text: str
    quote_depth: int


def _stripped(lines: Iterable[str], unquote: bool) -> Iterator[_Line]:
    offset = depth = 0
    for number, line in enumerate(lines, 1):
        text = line.lstrip()
        marks = quote_marks(text, depth > 0) if unquote else ""
        text, depth = text[len(marks) :].lstrip(), marks.count(">")
        yield _Line(number, offset + len(line) - len(text), text.rstrip(), depth)
        offset += len(line) + 1


def read_plain(
    file: str, lines: Lookahead[str], layout: Lines, unquote: bool = False
) -> Iterator[Record]:
    """Yield a record for each paragraph, or for each line that is a sentence."""
    if layout is Lines.sentence:
        for number, offset, text, _ in _stripped(lines, False):
            if text:
                yield Record(file, number, text, is_one_sentence=True, line_offsets=((0, offset),))
        return
    sample = [line.text for line in _stripped(lines.head(1000), unquote)]
    continues = _guess_wrapping(sample) if layout is Lines.auto else None

    def goes_on(paragraph: str, previous: _Line, line: _Line) -> bool:
        if continues is None:
            return layout is Lines.wrapped
        is_item = starts_item(line.text, previous.text, starts_item(paragraph))
        is_apart = is_item or line.quote_depth != previous.quote_depth
        return not is_apart and continues(previous.text, line.text)

    paragraphs = _paragraphs(file, _stripped(lines, unquote), goes_on)
    has_stops = 4 * len(_SENTENCE_END.findall("\n".join(sample))) >= sum(map(bool, sample))
    before = ""
    for record, following in pairwise(chain(paragraphs, [Record(file, 0, "")])):
        yield replace(
            record, is_heading=has_stops and is_heading(record.text, before, following.text)
        )
        before = record.text


def _paragraphs(
    file: str, lines: Iterable[_Line], goes_on: Callable[[str, _Line, _Line], bool]
) -> Iterator[Record]:
    text, first, offsets = "", 0, [(0, 0)]
    previous = blank = _Line(0, 0, "", 0)
    for line in chain(lines, [blank]):
        if text and line.text and goes_on(text, previous, line):
            text += _gap(previous.text, line.text)
            offsets.append((len(text), line.offset))
            text += line.text
        else:
            if text:
                yield Record(file, first, text, line_offsets=tuple(offsets))
            text, first, offsets = line.text, line.number, [(0, line.offset)]
        previous = line
        if len(text) > PARAGRAPH_CHARS:
            *whole, text = cut_text(text, PARAGRAPH_CHARS)
            for piece in whole:
                if piece.strip():
                    own = _without_first(offsets, len(piece) - len(piece.lstrip()))
                    yield Record(file, first, piece.strip(), line_offsets=tuple(own))
                offsets = _without_first(offsets, len(piece))
            first = line.number


def _without_first(offsets: Sequence[tuple[int, int]], characters: int) -> list[tuple[int, int]]:
    cut_line = sum(own <= characters for own, _ in offsets) - 1
    return [(own - characters, outer) for own, outer in offsets[cut_line:]]


def _gap(line: str, following: str) -> str:
    after_hyphen = line[-1] == "-" and line[-2:-1].isalpha()
    unspaced = is_unspaced_script(line[-1]) and is_unspaced_script(following[0])
    return "" if after_hyphen or unspaced else " "


def _is_full(line: str, following: str, width: int) -> bool:
    word = 1 if is_unspaced_script(following[0]) else len(following[:30].split()[0])
    return len(line) + 1 + word > _FULL * width


def _wrap_width(sample: Sequence[str], is_prose: bool) -> int | None:
    """Return the width at which the lines were wrapped, if most are full and stop mid-sentence."""
    pairs = [pair for pair in pairwise(sample) if all(pair)]
    if not pairs:
        return None
    lengths = sorted(len(line) for line in sample if line)
    width = lengths[len(lengths) * 19 // 20]
    full = [line for line, following in pairs if _is_full(line, following, width)]
    broken = sum(not is_finished(line) for line in full)
    # Few lines of a chat or a transcript are finished, so there the lengths must be telling.
    is_even = width >= 3 * _NARROWEST and len(full) >= max(0.95 * len(pairs), 3)
    is_wrapped = 2 * broken >= len(pairs) and (is_prose or is_even)
    return width if is_wrapped and _NARROWEST <= width <= _WIDEST else None


def _guess_wrapping(sample: Sequence[str]) -> Callable[[str, str], bool]:
    """Return a test of whether a line's paragraph goes on in the following line."""
    text = "\n".join(sample).strip()
    firsts = _FIRST_LETTER.findall(text)
    is_punctuated = 20 * len(_SENTENCE_END.findall(text)) >= len(sample)
    is_prose = is_punctuated and 2 * sum(map(str.islower, firsts)) < len(firsts)
    width = _wrap_width(sample, is_prose)

    def continues(line: str, following: str) -> bool:
        if width is not None and _is_full(line, following, width):
            return True
        breaks_off = following[0].islower() and not is_finished(line) and line.count(" ") > 1
        return is_prose and breaks_off

    return continues
