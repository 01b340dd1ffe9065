"""Our SVG figures as the pages of a PDF, in vectors. Only the elements that we draw are known."""

import io
import re
from collections.abc import Sequence
from itertools import groupby
from xml.etree import ElementTree

import pydyf

from ..errors import HeadsupError
from .fonts import EM, Cluster, han_language, shaped
from .svg import Figure

POINTS_PER_PIXEL = 0.75
# Readers show no page with a longer side, in points.
_LONGEST_SIDE = 14_400
_SMALLEST_SCALE = 0.05
_CODES = 256
# How far a Bézier curve's handles reach, on a quarter of a circle of radius 1.
_HANDLE = 0.5523


def to_pdf(figures: Sequence[Figure]) -> bytes:
    """Give each figure a page of its own size."""
    document, glyphs = pydyf.PDF(), dict[Cluster, int]()
    resources = _added(document, pydyf.Dictionary())
    for figure in figures:
        scale = min(POINTS_PER_PIXEL, _LONGEST_SIDE / max(figure.width, figure.height))
        width, height = round(figure.width * scale, 2), round(figure.height * scale, 2)
        if scale < _SMALLEST_SCALE:
            raise HeadsupError("The tree is too large to be read on one page. Draw a part of it.")
        page = _Page(glyphs)
        page.stream.set_matrix(scale, 0, 0, -scale, 0, height)
        page.stream.set_line_join(1)
        page.draw(ElementTree.fromstring(f"<g>{figure.content}</g>"), {})
        entries = {
            "Type": "/Page",
            "Parent": document.pages.reference,
            "MediaBox": pydyf.Array([0, 0, width, height]),
            "Contents": _added(document, page.stream).reference,
            "Resources": resources.reference,
        }
        document.add_page(pydyf.Dictionary(entries))
    clusters = list(glyphs)
    resources["Font"] = pydyf.Dictionary(
        {
            f"F{first // _CODES}": _font(document, clusters[first : first + _CODES]).reference
            for first in range(0, len(clusters), _CODES)
        }
    )
    document.write(output := io.BytesIO())
    return output.getvalue()


def _added(document: pydyf.PDF, part: pydyf.Object) -> pydyf.Object:
    document.add_object(part)
    return part


def _font(document: pydyf.PDF, clusters: list[Cluster]) -> pydyf.Object:
    """Make a font with a glyph for each cluster, and with its text for those who copy it."""
    box = f"{-EM} {-EM} {8 * EM} {2 * EM}"
    shapes = {}
    for code, cluster in enumerate(clusters):
        steps = [f"{cluster.advance} 0 d0", cluster.outline, "f" * bool(cluster.outline)]
        shapes[f"g{code}"] = _added(document, pydyf.Stream(steps, compress=True)).reference
    texts = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapType 2 def",
        "/CMapName /Clusters def 1 begincodespacerange <00> <ff> endcodespacerange",
        *(
            f"1 beginbfchar <{code:02x}> <{cluster.text.encode('utf-16-be').hex()}> endbfchar"
            for code, cluster in enumerate(clusters)
        ),
        "endcmap CMapName currentdict /CMap defineresource pop end end",
    ]
    entries = {
        "Type": "/Font",
        "Subtype": "/Type3",
        "FontBBox": f"[{box}]",
        "FontMatrix": pydyf.Array([1 / EM, 0, 0, 1 / EM, 0, 0]),
        "CharProcs": pydyf.Dictionary(shapes),
        "Encoding": pydyf.Dictionary({"Differences": f"[0 /{' /'.join(shapes)}]"}),
        "FirstChar": 0,
        "LastChar": len(clusters) - 1,
        "Widths": pydyf.Array(cluster.advance for cluster in clusters),
        "ToUnicode": _added(document, pydyf.Stream(texts, compress=True)).reference,
    }
    return _added(document, pydyf.Dictionary(entries))


class _Page:
    def __init__(self, glyphs: dict[Cluster, int]) -> None:
        self.stream, self._glyphs = pydyf.Stream(compress=True), glyphs

    def draw(self, element: ElementTree.Element, inherited: dict[str, str]) -> None:
        look = inherited | element.attrib
        if element.tag == "g":
            if "transform" in element.attrib or not inherited:  # It holds a sentence.
                look["language"] = han_language("".join(element.itertext()))
            self.stream.push_state()
            self.stream.set_matrix(1, 0, 0, 1, *_numbers(element.get("transform", "0 0")))
            for child in element:
                self.draw(child, look)
            self.stream.pop_state()
        elif element.tag != "title":
            is_stroked = look["fill"] == "none"
            self.stream.set_color_rgb(*_colour(look, is_stroked), stroke=is_stroked)
            if element.tag == "text":
                return self._text(element.text or "", look)
            self.stream.set_line_width(float(look.get("stroke-width", 1)))
            {"path": self._path, "rect": self._rect, "circle": self._circle}[element.tag](look)
            self.stream.stroke() if is_stroked else self.stream.fill()

    def _text(self, text: str, look: dict[str, str]) -> None:
        clusters = shaped(text, look.get("direction") == "rtl", look["language"])
        size = float(look["font-size"])
        left = float(look["x"]) - sum(cluster.advance for cluster in clusters) * size / EM / 2
        numbers = [self._glyphs.setdefault(cluster, len(self._glyphs)) for cluster in clusters]
        self.stream.begin_text()
        self.stream.set_text_matrix(1, 0, 0, -1, left, float(look["y"]))
        for font, members in groupby(numbers, lambda number: number // _CODES):
            self.stream.set_font_size(f"F{font}", size)
            self.stream.show_text(f"<{bytes(number % _CODES for number in members).hex()}>")
        self.stream.end_text()

    def _path(self, look: dict[str, str]) -> None:
        x = y = 0.0
        for step, arguments in re.findall(r"([A-Z])([^A-Z]*)", look["d"]):
            numbers = _numbers(arguments)
            if step == "Z":
                self.stream.close()
                continue
            *handles, x, y = {"H": [*numbers, y], "V": [x, *numbers]}.get(step, numbers)
            draw = {"M": self.stream.move_to, "C": self.stream.curve_to}
            draw.get(step, self.stream.line_to)(*handles, x, y)

    def _rect(self, look: dict[str, str]) -> None:
        self.stream.rectangle(*(float(look.get(name, 0)) for name in ("x", "y", "width", "height")))

    def _circle(self, look: dict[str, str]) -> None:
        middle, spoke = complex(float(look["cx"]), float(look["cy"])), complex(look["r"])
        self.stream.move_to((middle + spoke).real, middle.imag)
        for _ in range(4):
            points = (middle + spoke * turn for turn in (1 + _HANDLE * 1j, _HANDLE + 1j, 1j))
            self.stream.curve_to(*(part for point in points for part in (point.real, point.imag)))
            spoke *= 1j


def _numbers(text: str) -> list[float]:
    return list(map(float, re.findall(r"-?[\d.]+", text)))


def _colour(look: dict[str, str], is_stroked: bool) -> list[float]:
    """A faint colour is mixed with the paper's white, since printers dislike transparency."""
    name = look["stroke" if is_stroked else "fill"]
    channels = bytes.fromhex((look["color"] if name == "currentColor" else name)[1:])
    return [1 - (1 - channel / 255) * float(look.get("opacity", 1)) for channel in channels]
