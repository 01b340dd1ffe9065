"""PDF: from lines on pages to paragraphs, without the pages' headers, footers and notes."""

import json
import math
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median_high, median_low
from typing import Any

from ..errors import InputError
from ..trees.sentence import is_unspaced_script
from . import left_out as kinds
from .hyphens import Joiner
from .layout import HEADING_WORDS, is_finished, starts_item
from .left_out import LeftOut
from .pdf_lines import SMALLER, Line
from .plain import PARAGRAPH_CHARS, cut_text
from .raised import RAISED, UP, with_exponents
from .records import Record

MAX_PAGES, MAX_MEMORY_BYTES = 5000, 2_000_000_000
# A file may take this long, and as long again for each megabyte.
MAX_SECONDS = 60

_PAGE_NUMBER = re.compile(r"\W*(page\W*)?\d{1,3}( of \d{1,3})?[^\w.]*", re.IGNORECASE)
_NAME_AND_NUMBER = re.compile(r"\W*(\w+\W* )?\d{1,4}(\W+(of\W+)?\d{1,4})?[^\w.]*|[ivx]{1,5}")
_NOTE_START = re.compile(rf"{UP}?(\d+|[*∗†‡§]+|[a-z]+\b)")
# Word's bullets are private characters of the font Symbol.
_BULLET = re.compile("^[\uf000-\uf0ff] ")
# Headers and footers lie in this share of a page's height, at either end.
_MARGIN = 0.12
# Beside the usual line's: the gap after a paragraph, and a last line's length.
_WIDER, _SHORTER = 1.25, 0.7


def read_pdf(file: str, data: bytes, left_out: LeftOut) -> Iterator[Record]:
    """A page's number stands in for a line."""
    found = _read_apart(data)
    if "problem" in found:
        raise InputError(file, found["problem"])
    pages = [[Line(*line) for line in page] for page in found["pages"]]
    if not any(pages):
        raise InputError(file, "it has no text, and may be a scan. Put it through OCR first.")
    left_out.update(found["left_out"] | {"pages with no text": pages.count([])})
    return _Layout(pages, left_out).records(file)


def _read_apart(data: bytes) -> Any:
    """PDFium sets no bounds on memory or time. A file that exhausts them must cost only itself."""
    seconds = MAX_SECONDS * (1 + len(data) // 1_000_000)
    limits = map(str, (MAX_PAGES, MAX_MEMORY_BYTES, seconds))
    command = [sys.executable, "-m", f"{__package__}.pdf_lines", *limits]
    # Python imports from its working folder, which must not be that of the user's files.
    done = subprocess.run(command, input=data, capture_output=True, cwd=Path(__file__).parents[2])
    if done.returncode == 0:
        return json.loads(done.stdout)
    problem = f"it unpacks to over {MAX_MEMORY_BYTES:,} bytes or takes over {seconds} seconds"
    return {"problem": f"{problem}, and may be damaged. Save it again, or split it."}


class _Layout:
    """What the usual line of a document is like, and so which lines are unusual."""

    def __init__(self, pages: list[list[Line]], left_out: LeftOut) -> None:
        self._pages, self._left_out = pages, left_out
        lines = [line for page in pages for line in page]
        sizes = Counter[float]()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._size = max(sizes, key=sizes.__getitem__)
        pairs = [(a, b) for page in pages for a, b in pairwise(page) if a.height > b.height]
        within = [(a, b) for a, b in pairs if not (is_finished(a.text) or b.text[0].isupper())]
        self._pitch = median_low([a.height - b.height for a, b in within] or [1.2 * self._size])
        self._length = median_high([len(a.text) for a, _ in within or pairs] or [0])
        self._shapes = Counter(shape for page in pages for shape in set(map(self._shape, page)))
        # The size of a note that broke off, and so goes on at the foot of the next page.
        self._open_note = 0.0
        self._join = Joiner("\n".join(line.text for line in lines))

    def _shape(self, line: Line) -> tuple[str, int]:
        """A header is the same on each page but for its numbers. "Chapter 2" is in larger type."""
        is_large = SMALLER * line.size > self._size
        return line.text if is_large else re.sub(r"\d+", "0", line.text), round(line.share * 50)

    def records(self, file: str) -> Iterator[Record]:
        paragraphs: list[list[Line]] = []
        for page in self._pages:
            for line in self._without_notes(self._without_furniture(page)):
                text = _BULLET.sub("• ", with_exponents(line.text, self._left_out)).strip()
                if not (line := line._replace(text=text)).text:
                    continue
                if not paragraphs or self._are_apart(paragraphs[-1], line):
                    paragraphs.append([])
                paragraphs[-1].append(line)
        for lines in paragraphs:
            is_heading = SMALLER * lines[0].size > 1.05 * self._size and len(lines) < 4
            for part in cut_text(self._join.lines(line.text for line in lines), PARAGRAPH_CHARS):
                yield Record(file, lines[0].page, part.strip(), is_heading=is_heading)

    def _without_furniture(self, page: list[Line]) -> list[Line]:
        heights = [-math.inf, *sorted({line.height for line in page}), math.inf]
        gaps = {b: min(b - a, c - b) for (a, b), (_, c) in pairwise(pairwise(heights))}
        kept = [line for line in page if not self._is_furniture(line, gaps[line.height])]
        if (
            kept
            and _PAGE_NUMBER.fullmatch(kept[-1].text)
            and gaps[kept[-1].height] > 1.5 * self._pitch
        ):
            kept.pop()  # Wherever a short page has it.
        self._left_out[kinds.FURNITURE] += len(page) - len(kept)
        return kept

    def _is_furniture(self, line: Line, gap: float) -> bool:
        """`gap` is the distance to the nearest line."""
        pages, text = self._shapes[self._shape(line)], RAISED.sub("", line.text)
        is_open = not is_finished(text)
        is_usual = pages > max(len(self._pages) / 3, 1)
        if _MARGIN < line.share < 1 - _MARGIN:
            return is_usual and line.size > 3 * self._size  # An upright watermark.
        is_apart = 1.5 * self._pitch < gap < math.inf
        if pages > 1 and is_usual + is_apart + is_open >= 2:
            return True
        is_number = _NAME_AND_NUMBER.fullmatch(text) and SMALLER * line.size < self._size
        is_label = is_open and len(text.split()) <= HEADING_WORDS
        is_small = line.size < 0.85 * self._size
        return is_apart and bool(is_number or (is_label and is_small))

    def _without_notes(self, page: list[Line]) -> list[Line]:
        """A note is in small type, and starts with a mark that is raised in the text before it."""
        kept, marks, answered, in_note = list[Line](), Counter[str](), set[str](), False
        for previous, line in pairwise([*page[:1], *page]):
            start = _NOTE_START.match(line.text)
            if start and start[1] in marks and line.size < SMALLER * self._size:
                in_note = True
                answered.add(start[1])
            elif line.size == previous.size:
                in_note &= 0 < previous.height - line.height < 2.5 * line.size
            else:
                in_note = line.size == self._open_note and line.text[0].islower()
            if in_note:
                self._open_note = 0.0 if is_finished(line.text) else line.size
            else:
                kept.append(line)
                marks.update(
                    m.strip() for raised in RAISED.findall(line.text) for m in raised.split(",")
                )
        self._left_out["lines of notes"] += len(page) - len(kept)

        def sure(raised: re.Match[str]) -> str:
            """The only raised 2 on a page with a note 2 is no exponent, whatever it follows."""
            mark = raised[1].strip()
            return (
                raised[0].replace(mark, "*") if mark in answered and marks[mark] == 1 else raised[0]
            )

        return [line._replace(text=RAISED.sub(sure, line.text)) for line in kept]

    def _are_apart(self, paragraph: list[Line], line: Line) -> bool:
        previous, in_list = paragraph[-1], starts_item(paragraph[0].text)
        if min(previous.size, line.size) < SMALLER * max(previous.size, line.size):
            return True
        is_dash = line.text[0] == "-" and not (in_list or is_finished(previous.text))
        if starts_item(line.text, previous.text, in_list) and not is_dash:
            return True
        if line.text[0].islower() or previous.text.endswith("-"):
            return False
        is_below = (
            line.page == previous.page and previous.height - line.height > _WIDER * self._pitch
        )
        is_indented = (
            is_finished(previous.text) and 0.8 < (line.left - previous.left) / self._size < 5
        )
        word = 1 if is_unspaced_script(line.text[0]) else len(line.text.split()[0])
        return is_below or is_indented or len(previous.text) + word < _SHORTER * self._length
