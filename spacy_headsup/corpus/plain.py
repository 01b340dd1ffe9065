"""Plain text: telling the line ends that only wrap from those that end a paragraph."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import chain, pairwise

from ..trees.sentence import is_unspaced_script
from .records import Lookahead, Record

# A longer paragraph becomes several records, so that a book on one line streams too.
PARAGRAPH_CHARS = 50_000

_STOP = r"[.!?…。！？؟।]"
_CLOSERS = r"""["'”’»)\]」』）]*"""
_FINISHED = re.compile(rf"(?:{_STOP}|:){_CLOSERS}$")
_SENTENCE_END = re.compile(rf"{_STOP}{_CLOSERS}(?:\s|$)|[。！？]")
_FIRST_LETTER = re.compile(rf"(?:\A|{_STOP}{_CLOSERS}\s)\W{{0,9}}([^\W\d])")
# Where to cut, best first. Three letters before the stop rule out "Mr." and "U.S.".
_CUTS = (
    re.compile(rf"(?<=[^\W\d]{{3}})(?<!Mrs){_STOP}{_CLOSERS}\s+(?=[^\sa-z])|[。！？]{_CLOSERS}"),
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


def read_plain(file: str, lines: Lookahead[str], layout: Lines) -> Iterator[Record]:
    """Yield a record for each paragraph, or for each line that is a sentence."""
    if layout is Lines.sentence:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield Record(file, number, line.strip(), is_one_sentence=True)
        return
    sample = [line.strip() for line in lines.head(1000)]
    continues = _guess_wrapping(sample) if layout is Lines.auto else None
    text, previous, first = "", "", 0
    for number, line in enumerate(chain(map(str.strip, lines), [""]), 1):
        if text and line and (continues(previous, line) if continues else layout is Lines.wrapped):
            text += _gap(previous, line) + line
        else:
            if text:
                yield Record(file, first, text)
            text, first = line, number
        previous = line
        if len(text) > PARAGRAPH_CHARS:
            *whole, text = cut_text(text, PARAGRAPH_CHARS)
            yield from (Record(file, first, piece.strip()) for piece in whole if piece.strip())
            first = number


def _gap(line: str, following: str) -> str:
    after_hyphen = line[-1] == "-" and line[-2:-1].isalpha()
    unspaced = is_unspaced_script(line[-1]) and is_unspaced_script(following[0])
    return "" if after_hyphen or unspaced else " "


def _is_full(line: str, following: str, width: int) -> bool:
    word = 1 if is_unspaced_script(following[0]) else len(following[:30].split()[0])
    return len(line) + 1 + word > _FULL * width


def _is_finished(line: str) -> bool:
    return _FINISHED.search(line[-8:]) is not None


def _wrap_width(sample: Sequence[str], is_prose: bool) -> int | None:
    """Return the width at which the lines were wrapped, if most are full and stop mid-sentence."""
    pairs = [pair for pair in pairwise(sample) if all(pair)]
    if not pairs:
        return None
    lengths = sorted(len(line) for line in sample if line)
    width = lengths[len(lengths) * 19 // 20]
    full = [line for line, following in pairs if _is_full(line, following, width)]
    broken = sum(not _is_finished(line) for line in full)
    # Few lines of a chat or a transcript are finished, so there the lengths must be telling.
    is_even = width >= 3 * _NARROWEST and len(full) >= max(0.95 * len(pairs), 3)
    is_wrapped = 2 * broken >= len(pairs) and (is_prose or is_even)
    return width if is_wrapped and _NARROWEST <= width <= _WIDEST else None


def _guess_wrapping(sample: Sequence[str]) -> Callable[[str, str], bool]:
    """Return a test of whether a line's paragraph goes on in the following line."""
    text = "\n".join(sample).strip()
    firsts = _FIRST_LETTER.findall(text)
    is_punctuated = 20 * len(_SENTENCE_END.findall(text)) >= len(sample)
    is_prose = is_punctuated and 4 * sum(map(str.islower, firsts)) < len(firsts)
    width = _wrap_width(sample, is_prose)

    def continues(line: str, following: str) -> bool:
        if width is not None and _is_full(line, following, width):
            return True
        breaks_off = following[0].islower() and not _is_finished(line) and line.count(" ") > 1
        return is_prose and breaks_off

    return continues
