"""PDFium's lines of text, with their places and sizes. This runs in a process of its own."""

import faulthandler
import json
import math
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes import c_double
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2
import regex
from bidi import get_display
from pypdfium2 import raw

from .left_out import LeftOut
from .raised import DOWN, SUPERSCRIPTS, UP

# Type under this share of the usual size is small.
SMALLER = 0.92
# A gap of this share of the type's size parts two words.
_SPACE = 0.2

_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
# A character past U+FFFF comes in two halves.
_NO_GLYPH = regex.compile("[\\s\udc00-\udfff]")
_UNNAMED = regex.compile("[\0-\x08\x0e-\x1f\ufffd\ufffe]")
_RTL_WORD, _LTR_WORD = regex.compile(r"[\p{bc=R}\p{bc=AL}]+"), regex.compile(r"\p{bc=L}+")
# Writers differ on whether a bracket is stored mirrored, so the spaces round it decide.
_MIRRORED = regex.compile(r"(?<!\S)[)\]](?=[\w\"])|(?<=[\w\".!?%])[(\[](?!\w)")
_SUPERSCRIPT = regex.compile("[⁰¹²³⁴-⁻]+")
_INDIC_GAP = regex.compile("[\u0900-\u0dff]\t")
# PDFium takes the air between Chinese and Latin letters for a space.
_AIR = regex.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\t|\t(?=[\u3000-\u9fff\uff00-\uffef])")


class Line(NamedTuple):
    page: int
    text: str
    left: float
    # Above the page's foot, in points, and as a share of the page.
    height: float
    share: float
    size: float


class _Piece(NamedTuple):
    """Characters that were drawn in one go, and the spaces or the line's end that follow them."""

    indices: range
    text: str
    left: float
    right: float
    height: float
    size: float
    # In quarter turns. None if it is slanted.
    direction: int | None


def _characters(text_page: Any) -> list[str]:
    """A space that PDFium made up from a gap becomes a tab. Its 2 is a hyphen at a line's end."""
    characters = list[str]()
    for at in range(text_page.count_chars()):
        code = min(raw.FPDFText_GetUnicode(text_page, at), sys.maxunicode)
        is_gap = code == ord(" ") and raw.FPDFText_IsGenerated(text_page, at)
        characters.append("\t" if is_gap else "-\n" if code == 2 else chr(code))
    return characters


class _Text:
    """The text of a page that is given so many quarter turns."""

    def __init__(self, page: Any, turns: int) -> None:
        page.set_rotation(90 * turns)  # PDFium puts sideways lines out of order.
        self.upright = pypdfium2.PdfMatrix().rotate(90 * turns)
        self._text_page = page.get_textpage()
        self._characters = _characters(self._text_page)
        self.pieces = self.cut(range(len(self._characters)), self._drawing)

    def _drawing(self, at: int) -> object:
        is_accent = self._characters[at] in _ACCENTS
        return at if is_accent else bytes(raw.FPDFText_GetTextObject(self._text_page, at))

    def cut(self, indices: range, key: Callable[[int], object] | None = None) -> list[_Piece]:
        """Return a piece for each glyph, or for each run of glyphs with one key."""
        inked = (at for at in indices if not _NO_GLYPH.match(self._characters[at]))
        runs = [list(run) for _, run in groupby(inked, key)]
        return list(map(self._piece, runs, [*(run[0] for run in runs[1:]), indices.stop]))

    def _piece(self, inked: list[int], end: int) -> _Piece:
        first, matrix, x, y = inked[0], raw.FS_MATRIX(), c_double(), c_double()
        raw.FPDFText_GetMatrix(self._text_page, first, matrix)
        raw.FPDFText_GetCharOrigin(self._text_page, first, x, y)
        boxes = (self._text_page.get_charbox(at, loose=True) for at in {first, inked[-1]})
        edges = [edge for box in boxes for edge in self.upright.on_rect(*box)[::2]]
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        halves = "".join(self._characters[first:end]).encode("utf-16", "surrogatepass")
        return _Piece(
            indices=range(first, end),
            text=halves.decode("utf-16", "replace"),
            left=min(edges),
            right=max(edges),
            height=self.upright.on_point(x.value, y.value)[1],
            size=abs(
                raw.FPDFText_GetFontSize(self._text_page, first) * complex(matrix.c, matrix.d)
            ),
            direction=round(turns) % 4 if abs(turns - round(turns)) < 0.2 else None,
        )


def _mend_indic_spaces(page: Any, pieces: list[_Piece]) -> None:
    """PDFium sees gaps inside the syllables that Chrome draws. Its spaces are drawn with no ink."""
    boxes = (drawn.get_bounds() for drawn in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], 1))
    blanks = [(left, bottom) for left, bottom, right, _ in boxes if left == right]
    for at, (piece, following) in enumerate(pairwise(pieces)):
        if _INDIC_GAP.fullmatch(piece.text[-2:]):
            spaces = [x for x, y in blanks if abs(y - piece.height) < 1]
            if spaces and not any(piece.left < x <= following.left for x in spaces):
                pieces[at] = piece._replace(text=piece.text.rstrip())


def _line_numbers(pieces: list[_Piece], have_begun: bool) -> Iterator[_Piece]:
    """Yield the numbers that count evenly down a margin, clear of all other text."""
    words = [piece for piece in pieces if not piece.text.strip().isdecimal()] or pieces
    left, right = min(word.left for word in words), max(word.right for word in words)
    before = [piece for piece in pieces if piece.right < left - 0.6 * piece.size]
    after = [piece for piece in pieces if piece.left > right + 0.6 * piece.size]
    for margin in before, after:
        numbers = [float(piece.text) for piece in margin]
        steps = [b - a for a, b in pairwise(numbers)]
        is_even = not steps or 2 * max(map(steps.count, (1, 5, 10))) > len(steps)
        # Years count evenly too.
        if is_even and (have_begun or (len(numbers) > 2 and numbers[0] < 1000)):
            yield from margin


def _rows(pieces: list[_Piece]) -> list[list[_Piece]]:
    """PDFium ends a line after an exponent or a vowel mark too, where the text goes on level."""
    rows = [pieces[:1]]
    for last, piece in pairwise(pieces):
        is_level = abs(piece.height - last.height) < 0.75 * max(last.size, piece.size)
        if "\n" in last.text and not is_level:
            rows.append([])
        rows[-1].append(piece)
    return rows


def _is_raised(piece: _Piece, main: _Piece) -> bool:
    return piece.size < SMALLER * main.size and piece.height > main.height + 0.15 * main.size


def _left_to_right(row: list[_Piece], main: _Piece) -> str:
    text = ""
    for last, piece in pairwise([row[0], *row]):
        text = text.replace("\r\n", " " * (abs(piece.left - last.right) > _SPACE * main.size))
        # TeX draws an accent, steps back, and draws the letter.
        if text[-1:] in _ACCENTS and piece.left < (last.left + last.right) / 2:
            letter = piece.text[0].replace("ı", "i") + _ACCENTS[text[-1]]
            text = text[:-1] + unicodedata.normalize("NFC", letter) + piece.text[1:]
        else:
            text += UP + piece.text + DOWN if _is_raised(piece, main) else piece.text
    return _AIR.sub("", text)


def _reached_at(glyph: _Piece) -> float:
    """Coming from the right, a vowel mark is met after the letter that it stands over."""
    return (glyph.left + glyph.right) / 2 if unicodedata.combining(glyph.text[0]) else glyph.right


def _right_to_left(glyphs: list[_Piece], main: _Piece, direction: str) -> str:
    """PDFium scrambles such a line. So take it as it is seen, and undo the order of display."""
    seen, edge = "", max(glyph.right for glyph in glyphs)
    for glyph in sorted(glyphs, key=_reached_at)[::-1]:
        letter = glyph.text[0]
        if not unicodedata.combining(letter):
            seen += " " * (edge - glyph.right > _SPACE * glyph.size)
            edge = min(edge, glyph.left)
        # As a raised digit it keeps its place in a number, which UP and DOWN would not.
        seen += letter.translate(SUPERSCRIPTS) if _is_raised(glyph, main) else letter
    text = get_display("".join(reversed(regex.findall(r".\p{Mn}*", seen))), base_dir=direction)
    text = _MIRRORED.sub(lambda bracket: ")(]["["()[]".index(bracket[0])], text)
    return _SUPERSCRIPT.sub(lambda run: UP + unicodedata.normalize("NFKC", run[0]) + DOWN, text)


def _lines(page: Any, number: int, text: _Text, turns: int, left_out: LeftOut) -> Iterator[Line]:
    pieces = [piece for piece in text.pieces if piece.direction == turns]
    numbers = set(_line_numbers(pieces, left_out["line numbers"] > 0))
    left_out["line numbers"] += len(numbers)
    letters = "".join(piece.text for piece in pieces)
    if _INDIC_GAP.search(letters):
        _mend_indic_spaces(page, pieces)
    is_rtl = len(_RTL_WORD.findall(letters)) > len(_LTR_WORD.findall(letters))
    _, foot, _, head = text.upright.on_rect(*page.get_bbox())
    rows = ([piece for piece in row if piece not in numbers] for row in _rows(pieces))
    for row in filter(None, rows):
        by_letter = [piece for piece in row for _ in piece.text.strip()]
        main = sorted(by_letter, key=lambda piece: (piece.size, piece.height))[len(by_letter) // 2]
        if any(_RTL_WORD.search(piece.text) for piece in row):
            glyphs = [glyph for piece in row for glyph in text.cut(piece.indices)]
            line = _right_to_left(glyphs, main, "R" if is_rtl else "L")
        else:
            line = _left_to_right(row, main)
        line, unnamed = _UNNAMED.subn("", line)
        left_out["characters that their font does not name"] += unnamed
        yield Line(
            page=number,
            text=" ".join(line.split()),
            left=-max(piece.right for piece in row) if is_rtl else row[0].left,
            height=main.height,
            share=(main.height - foot) / (head - foot or 1),
            size=max(round(main.size, 1), 0.1),
        )


def _page(page: Any, number: int, left_out: LeftOut) -> list[Line]:
    """What is drawn sideways or upside down follows what is upright."""
    lines, unturned = list[Line](), _Text(page, 0)
    directions = {piece.direction for piece in unturned.pieces}
    left_out["watermarks"] += None in directions
    for turns in filter(directions.__contains__, range(4)):
        lines += _lines(page, number, _Text(page, turns) if turns else unturned, turns, left_out)
    page.close()
    return [line for line in lines if line.text]


def read_pages(data: bytes, most_pages: int) -> dict[str, Any]:
    left_out = LeftOut()
    try:
        document = pypdfium2.PdfDocument(data)
        if len(document) > most_pages:
            return {"problem": f"it has over {most_pages:,} pages. Split it."}
        pages = [_page(page, number, left_out) for number, page in enumerate(document, 1)]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            return {"problem": "it is encrypted. Save a copy with no password."}
        return {"problem": "it is damaged, or not a PDF. Save it again."}
    return {"pages": pages, "left_out": left_out}


if __name__ == "__main__":
    most_pages, most_bytes, most_seconds = map(int, sys.argv[1:])
    faulthandler.dump_traceback_later(most_seconds, exit=True)  # Even if the parent is gone.
    if sys.platform == "linux":  # Other systems do not enforce it.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # The system's limit may be lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    print(json.dumps(read_pages(sys.stdin.buffer.read(), most_pages), allow_nan=False))
