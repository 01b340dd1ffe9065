"""The lines on a PDF's pages, from PDFium's characters."""

import math
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double
from itertools import chain, groupby, pairwise
from operator import attrgetter
from statistics import median_high
from typing import Any, NamedTuple

import pypdfium2
import regex
from pypdfium2 import raw

from .left_out import LeftOut
from .raised import DOWN, SUPERSCRIPTS, UP

# Type under this share of the usual size is small.
SMALLER = 0.92

# PDFium's code for a hyphen at a line's end.
_LAST_HYPHEN = 2
# TeX draws an accent, steps back, and draws the letter.
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_RTL = r"\p{bc=R}\p{bc=AL}"
_RTL_WORD, _LTR_WORD = regex.compile(f"[{_RTL}]+"), regex.compile(r"\p{bc=L}+")
_RTL_RUN = regex.compile(rf"[{_RTL}](?:\P{{bc=L}}*[{_RTL}])?")
_LTR_RUN = regex.compile(
    rf"(?:[\p{{bc=L}}\p{{N}}][^{_RTL}]{{0,200}})?\p{{bc=L}}|"
    r"\p{bc=ET}?\p{N}(?:[.,:/⁻-]?\p{N})*\p{bc=ET}?"
)
# Writers differ on whether a bracket is stored mirrored, so the spaces round it decide.
_MIRRORED = regex.compile(r"(?<!\S)[)\]](?=[\w\"])|(?<=[\w\".!?%])[(\[](?!\w)")
_SUPERSCRIPT = regex.compile("[⁰¹²³⁴-⁻]+")
# PDFium takes the air between Chinese and Latin letters for a space.
_AIR = regex.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\t|\t(?=[\u3000-\u9fff\uff00-\uffef])")
_INDIC_GAP = regex.compile("[\u0900-\u0dff]\t")


class _Glyph(NamedTuple):
    """Its place is given as if the page were turned so that it stands upright."""

    text: str
    left: float
    right: float
    height: float
    size: float
    is_raised: bool = False


class Line(NamedTuple):
    page: int
    text: str
    left: float
    # Above the page's foot, in points, and as a share of the page.
    height: float
    share: float
    size: float


def _glyphs(page: Any, turns: int, others: set[int | None], left_out: LeftOut) -> list[_Glyph]:
    """Read what stands upright after so many quarter turns, and note the turns that others need.

    A space is added to the glyph before it, as a tab if PDFium made it up from a gap.
    """
    page.set_rotation(90 * turns)  # PDFium puts sideways lines out of order.
    text_page, glyphs, turn = page.get_textpage(), list[_Glyph](), (-1j) ** turns
    handle, box, matrix = text_page.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = c_double(), c_double()
    for at in range(text_page.count_chars()):
        code = min(raw.FPDFText_GetUnicode(handle, at), sys.maxunicode)
        if code >> 10 == 0x36:  # A character past U+FFFF comes in two halves.
            low = raw.FPDFText_GetUnicode(handle, at + 1)
            code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF)
        text = "-" if code == _LAST_HYPHEN else chr(code)
        if text.isspace() or code >> 10 == 0x37:
            if glyphs and text.isspace() and text not in "\r\n":
                space = "\t" if raw.FPDFText_IsGenerated(handle, at) else " "
                glyphs[-1] = glyphs[-1]._replace(text=glyphs[-1].text[0] + space)
            continue
        raw.FPDFText_GetMatrix(handle, at, matrix)
        angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        if (needed := round(angle) % 4 if abs(angle - round(angle)) < 0.2 else None) != turns:
            others.add(needed)
        elif text < " " or text in "\ufffd\ufffe":
            left_out["characters that their font does not name"] += 1
        else:
            raw.FPDFText_GetLooseCharBox(handle, at, box)
            raw.FPDFText_GetCharOrigin(handle, at, x, y)
            corners = complex(box.left, box.top) * turn, complex(box.right, box.bottom) * turn
            left, right = sorted(corner.real for corner in corners)
            height = (complex(x.value, y.value) * turn).imag
            size = abs(raw.FPDFText_GetFontSize(handle, at) * complex(matrix.c, matrix.d))
            glyphs.append(_Glyph(text=text, left=left, right=right, height=height, size=size))
    return glyphs


def _mend_indic_spaces(page: Any, glyphs: list[_Glyph]) -> None:
    """PDFium sees gaps inside the syllables that Chrome draws. Its spaces are drawn with no ink."""
    blanks = defaultdict(list)
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1):
        left, bottom, right, _ = drawn.get_bounds()
        if left == right:
            blanks[round(bottom)].append(left)
    for at, (glyph, following) in enumerate(pairwise(glyphs)):
        places = blanks.get(round(glyph.height), ())
        is_drawn = any(glyph.left < place <= following.left for place in places)
        if places and not is_drawn and _INDIC_GAP.fullmatch(glyph.text):
            glyphs[at] = glyph._replace(text=glyph.text[0])


def _rows(glyphs: list[_Glyph]) -> list[list[_Glyph]]:
    rows = [[glyph] for glyph in glyphs[:1]]
    for last, glyph in pairwise(glyphs):
        size = max(last.size, glyph.size)
        # An exponent may lie further from the line than a distant word of it does.
        reach = 0.9 if abs(glyph.left - last.right) < size else 0.6
        if abs(glyph.height - last.height) > reach * size:
            rows.append([])
        rows[-1].append(glyph)
    return rows


def _line_numbers(glyphs: list[_Glyph], have_begun: bool) -> Iterator[list[_Glyph]]:
    """Yield the numbers that count evenly down a margin, clear of all other text."""
    words = [glyph for glyph in glyphs if not glyph.text[0].isdecimal()] or glyphs
    left, right = min(glyph.left for glyph in words), max(glyph.right for glyph in words)
    for side in ([g for g in glyphs if g.right <= left], [g for g in glyphs if g.left >= right]):
        if not all(max(left - g.right, g.left - right) > 0.6 * g.size for g in side):
            continue
        rows = _rows(side)
        numbers = [float("".join(glyph.text[0] for glyph in row)) for row in rows]
        steps = [b - a for a, b in pairwise(numbers)]
        is_even = not steps or 2 * max(map(steps.count, (1, 5, 10))) > len(steps)
        # Years count evenly too.
        if is_even and (have_begun or (len(rows) > 2 and numbers[0] < 1000)):
            yield from rows


def _left_to_right(row: list[_Glyph]) -> str:
    for at, (accent, letter) in enumerate(pairwise(row)):
        if accent.text[0] in _ACCENTS and 2 * letter.left < accent.left + accent.right:
            text = letter.text[0].replace("ı", "i") + _ACCENTS[accent.text[0]] + letter.text[1:]
            row[at] = accent._replace(text="")
            row[at + 1] = letter._replace(text=unicodedata.normalize("NFC", text))
    runs = groupby(row, attrgetter("is_raised"))
    texts = ((is_raised, "".join(glyph.text for glyph in run)) for is_raised, run in runs)
    return "".join(UP + text + DOWN if is_raised else text for is_raised, text in texts)


def _right_to_left(row: list[_Glyph], is_usual: bool) -> str:
    """PDFium misplaces such a line's punctuation and spaces, so go by where each glyph is."""
    text, edge, is_spaced = "", max(glyph.right for glyph in row), False
    # The letters of a ligature have one place, and come backwards.
    for glyph in sorted(row, key=_reached_at)[::-1]:
        letter, has_space = glyph.text[0], len(glyph.text) > 1
        if glyph.is_raised and not letter.isalpha():  # So it keeps its place in a number.
            letter = letter.translate(SUPERSCRIPTS)
        if not unicodedata.combining(letter):
            is_spaced |= has_space and not _RTL_WORD.match(letter)
            text += " " * (edge - glyph.right > (0.12 if is_spaced else 0.22) * glyph.size)
            edge, is_spaced = min(edge, glyph.left), False
        text, is_spaced = text + letter, is_spaced or has_space

    def logical(seen: str) -> str:
        seen = _LTR_RUN.sub(lambda run: run[0][::-1], seen)
        return _MIRRORED.sub(lambda bracket: ")(]["["()[]".index(bracket[0])], seen)

    if is_usual:
        text = logical(text)
    else:
        text = _RTL_RUN.sub(lambda run: logical(run[0][::-1]), text[::-1])
    return _SUPERSCRIPT.sub(lambda run: UP + unicodedata.normalize("NFKC", run[0]) + DOWN, text)


def _reached_at(glyph: _Glyph) -> float:
    """A vowel mark comes after the letter that it stands over."""
    return (glyph.left + glyph.right) / 2 if unicodedata.combining(glyph.text[0]) else glyph.right


def _lines(page: Any, number: int, left_out: LeftOut) -> Iterator[Line]:
    needed: set[int | None] = {0}
    for turns in range(4):
        if turns not in needed or not (glyphs := _glyphs(page, turns, needed, left_out)):
            continue
        numbers = list(_line_numbers(glyphs, left_out["line numbers"] > 0))
        left_out["line numbers"] += len(numbers)
        dropped, letters = set(chain(*numbers)), "".join(glyph.text for glyph in glyphs)
        is_rtl = len(_RTL_WORD.findall(letters)) > len(_LTR_WORD.findall(letters))
        if _INDIC_GAP.search(letters):
            _mend_indic_spaces(page, glyphs)
        box = page.get_bbox()
        foot, head = sorted((complex(*xy) * (-1j) ** turns).imag for xy in (box[:2], box[2:]))
        for row in _rows([glyph for glyph in glyphs if glyph not in dropped]):
            size = median_high(glyph.size for glyph in row)
            height = median_high(glyph.height for glyph in row if glyph.size >= size)
            for at, glyph in enumerate(row):
                if glyph.size < SMALLER * size and glyph.height > height + 0.15 * size:
                    row[at] = glyph._replace(is_raised=True)
            if _RTL_WORD.search("".join(glyph.text for glyph in row)):
                text = _right_to_left(row, is_rtl)
            else:
                text = _AIR.sub("", _left_to_right(row))
            yield Line(
                page=number,
                text=" ".join(text.split()),
                left=-max(glyph.right for glyph in row) if is_rtl else row[0].left,
                height=height,
                share=(height - foot) / (head - foot or 1),
                size=max(round(size, 1), 0.1),
            )
    left_out["watermarks"] += None in needed


def read_pages(data: bytes, most_pages: int) -> dict[str, Any]:
    left_out = LeftOut()
    try:
        with pypdfium2.PdfDocument(data) as document:
            if len(document) > most_pages:
                return {"problem": f"it has over {most_pages:,} pages. Split it."}
            pages = []
            for number, page in enumerate(document, 1):
                pages.append(list(_lines(page, number, left_out)))
                page.close()
            return {"pages": pages, "left_out": left_out}
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            return {"problem": "it is encrypted. Save a copy with no password."}
        return {"problem": "it is damaged, or not a PDF. Save it again."}
