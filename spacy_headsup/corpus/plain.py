"""Plain text: telling the line ends that only wrap from those that end a paragraph."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain, pairwise
from typing import NamedTuple

from ..trees.sentence import is_unspaced_script
from .headings import with_guessed_headings
from .hyphens import Joiner
from .layout import (
    CLOSERS,
    SENTENCE_END,
    STOP,
    has_a_sentence_a_line,
    is_finished,
    quote_marks,
    starts_item,
)
from .records import Lookahead, Record

# A longer paragraph becomes several records, so that a book on one line streams too.
PARAGRAPH_CHARS = 50_000

_FIRST_LETTER = re.compile(rf"(?:\A|{STOP}{CLOSERS}\s)\W{{0,9}}([^\W\d])")
# Where to cut, best first. Three letters before the stop rule out "Mr." and "U.S.".
_CUTS = (
    re.compile(
        rf"(?<=[^\W\d]{{3}}|[^\0-\u0530]{{3}})(?<!Mrs){STOP}{CLOSERS}\s+(?=[^\sa-z])|[。！？]{CLOSERS}"
    ),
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
    every, continues = _stripped(lines, unquote), None
    if layout is Lines.auto:
        if _is_double_spaced(sample):
            every = _single_spaced(every)
            sample = [line.text for line in _single_spaced(_stripped(sample, False))]
        continues = _guess_wrapping(sample)

    def goes_on(paragraph: str, previous: _Line, line: _Line) -> bool:
        if continues is None:
            return layout is Lines.wrapped
        is_item = starts_item(line.text, previous.text, starts_item(paragraph))
        is_apart = is_item or line.quote_depth != previous.quote_depth
        return not is_apart and continues(previous.text, line.text)

    yield from with_guessed_headings(_paragraphs(file, every, goes_on, Joiner("\n".join(sample))))


def _is_double_spaced(sample: Sequence[str]) -> bool:
    """Tell whether sentences often run on across blank lines, and seldom across bare line ends."""
    numbered = [(number, line) for number, line in enumerate(sample) if line]
    gaps = [b - a for (a, line), (b, following) in pairwise(numbered) if _runs_on(line, following)]
    across = sum(gap > 1 for gap in gaps)
    return across > 3 * (len(gaps) - across) and 6 * across >= len(numbered) and _is_prose(sample)


def _single_spaced(lines: Iterable[_Line]) -> Iterator[_Line]:
    """Drop the blank line after each line, and all of them in the middle of a sentence."""
    previous, blanks = "", list[_Line]()
    for line in lines:
        if not line.text:
            blanks = [*blanks[:1], line]
            continue
        yield from () if previous and _runs_on(previous, line.text) else blanks[1:]
        yield line
        previous, blanks = line.text, []


def _runs_on(line: str, following: str) -> bool:
    is_broken = following[0].islower() or (line[-1] == "-" and line[-2:-1].isalpha())
    return is_broken and not is_finished(line) and line.count(" ") > 1


def _paragraphs(
    file: str, lines: Iterable[_Line], goes_on: Callable[[str, _Line, _Line], bool], join: Joiner
) -> Iterator[Record]:
    text, first, offsets = "", 0, [(0, 0)]
    previous = blank = _Line(0, 0, "", 0)
    for line in chain(lines, [blank]):
        if text and line.text and goes_on(text, previous, line):
            text = join(text, line.text)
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
                    kept = _without_first(offsets, len(piece) - len(piece.lstrip()))
                    yield Record(file, first, piece.strip(), line_offsets=tuple(kept))
                offsets = _without_first(offsets, len(piece))
            first = line.number


def _without_first(offsets: Sequence[tuple[int, int]], characters: int) -> list[tuple[int, int]]:
    cut_line = sum(inner <= characters for inner, _ in offsets) - 1
    return [(inner - characters, outer) for inner, outer in offsets[cut_line:]]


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


def _is_prose(sample: Sequence[str]) -> bool:
    """Chats and transcripts have few stops, or few capitals after them."""
    text = "\n".join(sample).strip()
    firsts = _FIRST_LETTER.findall(text)
    is_punctuated = 20 * len(SENTENCE_END.findall(text)) >= len(sample)
    return is_punctuated and 2 * sum(map(str.islower, firsts)) < len(firsts)


def _guess_wrapping(sample: Sequence[str]) -> Callable[[str, str], bool]:
    """Return a test of whether a line's paragraph goes on in the following line."""
    is_prose = _is_prose(sample)
    width = None if has_a_sentence_a_line(sample) else _wrap_width(sample, is_prose)

    def continues(line: str, following: str) -> bool:
        if width is not None and _is_full(line, following, width):
            return True
        return is_prose and _runs_on(line, following)

    return continues
