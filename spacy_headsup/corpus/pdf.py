"""PDF: from lines on pages to paragraphs, without the pages' headers, footers and notes."""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_high, median_low
from typing import Any, NamedTuple

import pypdf
from pypdf.errors import LimitReachedError

from ..errors import InputError
from . import left_out as kinds
from .hyphens import Joiner
from .layout import HEADING_WORDS, is_finished, is_note_mark, starts_item
from .left_out import LeftOut
from .plain import PARAGRAPH_CHARS, cut_text
from .records import Record

MAX_PAGES, MAX_CONTENT_BYTES = 5000, 30_000_000

# pypdf logs each flaw that it mends, and no user can act on those.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_TOO_BIG = f"it has over {MAX_PAGES:,} pages, or unpacks to over {MAX_CONTENT_BYTES:,} bytes."
_LIGATURES = str.maketrans(dict(zip("ﬀﬁﬂﬃﬄ", ["ff", "fi", "fl", "ffi", "ffl"], strict=True)))
_PAGE_NUMBER = re.compile(r"\W*(\w+\W+)?\d{1,4}(\W+(of\W+)?\d{1,4})?\W*|[ivx]{1,5}")
_OWN_NUMBER = re.compile(r"\W*(page\W*)?\d{1,3}( of \d{1,3})?[^\w.]*", re.IGNORECASE)
# Headers and footers lie in this share of a page's height, at either end.
_MARGIN = 0.12
# Beside the usual line's: the type of a note, the gap after a paragraph, and a last line's length.
_SMALLER, _WIDER, _SHORTER = 0.92, 1.25, 0.7


class _Run(NamedTuple):
    text: str
    height: float
    size: float


@dataclass(frozen=True)
class _Line:
    page: int
    text: str
    # Above the page's foot, in points, and as a share of the page.
    height: float
    share: float
    size: float


def read_pdf(file: str, data: bytes, left_out: LeftOut) -> Iterator[Record]:
    """A page's number stands in for a line."""
    try:
        pages = _pages(file, pypdf.PdfReader(io.BytesIO(data)), left_out)
    except (InputError, MemoryError):
        raise
    except LimitReachedError as error:
        raise InputError(file, f"{_TOO_BIG} Split it.") from error
    except Exception as error:  # A damaged file shows as any kind of error.
        problem = f"it is damaged, or not a PDF ({str(error)[:200]}). Save it again."
        raise InputError(file, problem) from error
    if not any(pages):
        raise InputError(file, "it has no text, and may be a scan. Put it through OCR first.")
    left_out["pages with no text"] += pages.count([])
    return _Layout(pages, left_out).records(file)


def _pages(file: str, reader: Any, left_out: LeftOut) -> list[list[_Line]]:
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError(file, "it is encrypted. Save a copy with no password.")
    size = 0
    for page in reader.pages:
        size += 0 if (content := page.get_contents()) is None else len(content.get_data())
        if size > MAX_CONTENT_BYTES or len(reader.pages) > MAX_PAGES:
            raise InputError(file, f"{_TOO_BIG} Split it.")
    return [list(_lines(page, number, left_out)) for number, page in enumerate(reader.pages, 1)]


def _lines(page: Any, number: int, left_out: LeftOut) -> Iterator[_Line]:
    rows: list[list[_Run]] = []
    is_new = True

    def visit(text: str, outer: list[float], inner: list[float], _: object, size: float) -> None:
        nonlocal is_new
        height = inner[4] * outer[1] + inner[5] * outer[3] + outer[5]
        size *= math.hypot(*inner[2:4]) * math.hypot(*outer[2:4])
        for at, part in enumerate(text.split("\n")):
            is_new |= at > 0
            if part.strip():
                # pypdf begins a line at a raised mark too, and again after it.
                last = rows[-1][-1] if rows else None
                if not last or (
                    is_new and (at or abs(last.height - height) > 0.6 * max(size, last.size))
                ):
                    rows.append([])
                rows[-1].append(_Run(part, height, size))
                is_new = False
            elif part and rows:
                rows[-1][-1] = rows[-1][-1]._replace(text=f"{rows[-1][-1].text} ")

    page.extract_text(visitor_text=visit)
    for row in rows:
        main = max(row, key=lambda run: len(run.text.strip()))
        is_mark = [run.size < _SMALLER * main.size and is_note_mark(run.text) for run in row]
        left_out[kinds.NOTE_MARKS] += sum(is_mark)
        parts = (
            " " * run.text.endswith(" ") if own else run.text
            for run, own in zip(row, is_mark, strict=True)
        )
        text = " ".join("".join(parts).replace("\0", "").translate(_LIGATURES).split())
        share = (main.height - float(page.mediabox.bottom)) / (float(page.mediabox.height) or 1)
        if text:
            yield _Line(
                number, text.encode(errors="replace").decode(), main.height, share, main.size
            )


def _shape(line: _Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.share * 50)


class _Layout:
    """What the usual line of a document is like, and so which lines are unusual."""

    def __init__(self, pages: Sequence[Sequence[_Line]], left_out: LeftOut) -> None:
        self._pages, self._left_out = pages, left_out
        lines = [line for page in pages for line in page]
        sizes = Counter[float]()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._size = max(sizes, key=sizes.__getitem__)
        pairs = [(a, b) for page in pages for a, b in pairwise(page) if a.height > b.height]
        within = [(a, b) for a, b in pairs if b.text[0].islower()] or pairs
        self._pitch = median_low([a.height - b.height for a, b in within] or [0.0])
        self._length = median_high([len(a.text) for a, _ in within] or [0])
        self._shapes = Counter(map(_shape, lines))
        self._join = Joiner("\n".join(line.text for line in lines))

    def records(self, file: str) -> Iterator[Record]:
        lines = [line for page in self._pages for line in self._body(page)]
        starts, count = [0] * bool(lines), 0
        for previous, line in pairwise(lines):
            starts.append(count := count + self._are_apart(previous, line))
        for _, group in groupby(zip(starts, lines, strict=True), key=lambda pair: pair[0]):
            own = [line for _, line in group]
            text = self._join.lines(line.text for line in own)
            is_heading = _SMALLER * own[0].size > 1.05 * self._size and len(own) < 4
            for part in cut_text(text, PARAGRAPH_CHARS):
                yield Record(file, own[0].page, part.strip(), is_heading=is_heading)

    def _body(self, page: Sequence[_Line]) -> list[_Line]:
        heights = [-math.inf, *sorted({line.height for line in page}), math.inf]
        gaps = {
            b: min(b - a, c - b) for a, b, c in zip(heights, heights[1:], heights[2:], strict=False)
        }
        kept = [line for line in page if not self._is_furniture(line, gaps[line.height])]
        if kept and _OWN_NUMBER.fullmatch(kept[-1].text):  # Wherever a short page has it.
            kept.pop()
        # Notes are in smaller type, below the last line of the text.
        foot = min((own.height for own in kept if own.size >= _SMALLER * self._size), default=0)
        body = [line for line in kept if line.height >= foot or line.share > 0.5]
        self._left_out[kinds.FURNITURE] += len(page) - len(kept)
        self._left_out["lines of notes"] += len(kept) - len(body)
        return body

    def _is_furniture(self, line: _Line, gap: float) -> bool:
        """`gap` is the distance to the nearest line."""
        if _MARGIN < line.share < 1 - _MARGIN:
            return False
        is_apart, is_small = 1.5 * self._pitch < gap < math.inf, line.size < _SMALLER * self._size
        if self._shapes[_shape(line)] > 1 and (is_apart or not is_finished(line.text)):
            return True
        if _PAGE_NUMBER.fullmatch(line.text) and (is_apart or line.text.isdecimal()):
            return True
        is_label = len(line.text.split()) <= HEADING_WORDS and not is_finished(line.text)
        return is_label and (is_small or (is_apart and line.share < _MARGIN))

    def _are_apart(self, previous: _Line, line: _Line) -> bool:
        if min(previous.size, line.size) < _SMALLER * max(previous.size, line.size):
            return True
        if starts_item(line.text, previous.text):
            return True
        if line.text[0].islower() or previous.text.endswith("-"):
            return False
        is_below = (
            line.page == previous.page and previous.height - line.height > _WIDER * self._pitch
        )
        return is_below or len(previous.text) + len(line.text.split()[0]) < _SHORTER * self._length
