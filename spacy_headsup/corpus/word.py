"""Word's .docx files, as they stand with all changes accepted, by way of mammoth's HTML.

mammoth does not follow styles, and skips what it does not know with all the text inside. So it is
given the bare text: no other part of the file, and thus no picture, link or map of styles.
"""

import io
import re
import zipfile
from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any

import mammoth
from lxml import etree
from lxml.builder import ElementMaker

from ..errors import InputError
from . import left_out as kinds
from .html import read_html
from .left_out import LeftOut
from .records import Record

# mammoth takes ten times as much memory for an element of the bare text as lxml does for any.
MAX_XML_BYTES, MAX_ELEMENTS, MAX_BARE_ELEMENTS = 100_000_000, 4_000_000, 500_000

# Word puts an encrypted document into the container of its old format.
_OLD_CONTAINER = bytes.fromhex("d0cf11e0")
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_NAMES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_W, _NEW = f"{{{_NAMES['w']}}}", ElementMaker(namespace=_NAMES["w"], nsmap=_NAMES)
# Each is a test in XPath. What has no kind is not text that was lost.
_NO_PROSE = {
    # A text box's copy for older programs.
    "local-name()='Fallback' and preceding-sibling::*[1]//w:t": None,
    "(self::w:del or self::w:moveFrom) and .//w:r": kinds.DELETED,
    "self::w:footnoteReference or self::w:endnoteReference": kinds.NOTES,
    "self::w:commentReference": kinds.COMMENTS,
    "local-name()='oMath'": kinds.FORMULAS,
    "self::w:rt": kinds.RUBY,
    "self::w:sdt/w:sdtPr/w:showingPlcHdr[not(@w:val='0' or @w:val='false')]": "empty form fields",
    "self::w:altChunk or self::w:subDoc": "embedded documents",
    "local-name()='relIds' or local-name()='chart'": "charts and diagrams",
}
# mammoth reads what a w:pict holds after its paragraph.
_KEPT = {name: name for name in ("body", "tbl", "tr", "tc", "p", "r")} | {"txbxContent": "pict"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {
    **dict.fromkeys(["strike", "dstrike"], kinds.DELETED),
    "vanish": kinds.HIDDEN,
    "noteMark": kinds.NOTE_MARKS,
}
# A drop cap, or a paragraph whose end was deleted. mammoth would lose one that is the last.
_RUNS_ON = etree.XPath(
    "w:pPr[w:rPr/w:del or w:rPr/w:moveFrom or w:framePr/@w:dropCap!='none']"
    "/../following-sibling::w:p[1]",
    namespaces=_NAMES,
)
_STYLE_MAP = "p.heading => h1:fresh\np.item => li:fresh"

Settings = dict[str, str]
Styles = Callable[[str], Settings]


def read_word(file: str, data: bytes, left_out: LeftOut) -> list[Record]:
    if data.startswith(_OLD_CONTAINER):
        problem = "it is encrypted, or in Word's old format. Save it as .docx, with no password."
        raise InputError(file, problem)
    try:
        document, styles = _unpacked(file, zipfile.ZipFile(io.BytesIO(data)), left_out)
        for test, kind in _NO_PROSE.items():
            for element in document.xpath(f"//*[{test}]", namespaces=_NAMES):
                left_out.update([kind] if kind else ())
                element.clear()
        xml = etree.tostring(
            _NEW.document(*_bare(document, {}, styles, left_out)), encoding="utf-8"
        )
        with zipfile.ZipFile(bare := io.BytesIO(), "w") as archive:
            archive.writestr("word/document.xml", xml)
        done = mammoth.convert_to_html(
            bare,
            style_map=_STYLE_MAP,
            include_default_style_map=False,
            ignore_empty_paragraphs=False,
        )
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The archive, the XML and the library share no class of error.
        problem = f"it is damaged, or not a Word file ({str(error)[:200]}). Save it again."
        raise InputError(file, problem) from error
    left_out["kinds of unknown symbol"] += sum("w:sym" in note.message for note in done.messages)
    # With a paragraph on each line, its number stands in for its line.
    html = re.sub("</(?:p|h1|li)>", "\\g<0>\n", re.sub("\n+", "<br>", done.value))
    return read_html(file, html, left_out)


def _check(file: str, size: float, most: int, what: str) -> None:
    if size > most:
        raise InputError(file, f"it unpacks to over {most:,} {what}. Split it.")


def _unpacked(file: str, archive: zipfile.ZipFile, left_out: LeftOut) -> tuple[Any, Styles]:
    """Return the main part and the styles, and count the headers and footers."""
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
    _check(file, sum(part.file_size for part in parts), MAX_XML_BYTES, "bytes")
    # Word writes no other kind of packing, and the others cannot be unpacked within a bound.
    parts = [p for p in parts if p.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)]
    xml = {part.filename: archive.open(part).read(part.file_size) for part in parts}
    elements = sum(content.count(b"<") - content.count(b"</") for content in xml.values())
    _check(file, elements, MAX_ELEMENTS, "elements")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)

    def parsed(pattern: str) -> list[Any]:
        found = (xml[name] for name in xml if re.fullmatch(pattern, name))
        return [etree.XML(part.replace(_STRICT, _NAMES["w"].encode()), parser) for part in found]

    for margin in parsed(r"word/(header|footer)\d*\.xml"):
        left_out[kinds.FURNITURE] += any(margin.itertext(_W + "t"))
    [links] = parsed("_rels/.rels")
    [main] = links.xpath("*[substring-after(@Type, 'relationships/') = 'officeDocument']/@Target")
    [document] = parsed(re.escape(main.lstrip("/")))
    pieces = sum(1 for _ in document.iter(_W + name for name in (*_KEPT, *_CHARACTERS, "t", "sym")))
    _check(file, pieces, MAX_BARE_ELEMENTS, "paragraphs and pieces of text")
    return document, _styles(parsed(r"word/styles\d*\.xml"))


def _settings(element: Any, *paths: str) -> Settings:
    """A switch that is merely present is on, and one that is off is an empty string."""
    found = (setting for path in paths for setting in element.iterfind(path, _NAMES))
    values = {s.tag.removeprefix(_W): s.get(_W + "val", s.get(_W + "ascii", "1")) for s in found}
    return {name: "" if value in ("0", "false", "off") else value for name, value in values.items()}


def _styles(sheets: list[Any]) -> Styles:
    """Return a function from a style's id to its settings, with those of the styles under it."""
    by_id = {style.get(_W + "styleId"): style for sheet in sheets for style in sheet}

    @cache
    def settings(style_id: str) -> Settings:
        style = by_id.pop(style_id, _NEW.style())  # So a style that is based on itself ends.
        found = _settings(style, "w:name", "w:basedOn", "w:pPr//*", "w:rPr/*")
        name = found.get("name", style_id).lower()
        if name.startswith(("heading", "title", "subtitle", "toc", "caption")):
            found["outlineLvl"] = "1"
        if re.fullmatch("(foot|end)note ?(reference|anchor)", name):
            found["noteMark"] = "1"
        return (settings(found["basedOn"]) if "basedOn" in found else {}) | found

    return settings


def _bare(element: Any, settings: Settings, styles: Styles, left_out: LeftOut) -> list[Any]:
    """Return what is seen of an element, with just the formatting that mammoth must know."""
    name, told = element.tag.removeprefix(_W), []
    if name == "t" and settings.get("rFonts") == "Symbol" and len(element.text or "") == 1:
        return [_NEW.sym({_W + "font": "Symbol", _W + "char": f"{ord(element.text):X}"})]  # m is μ.
    if name in ("t", "sym"):
        return [copy(element)]
    if name in _CHARACTERS:
        return [_NEW.t(_CHARACTERS[name])]
    if name == "p":
        direct = _settings(element, "w:pPr/*", "w:pPr/w:numPr/*")
        settings = styles(direct.get("pStyle", "")) | direct
        is_heading, is_item = settings.get("outlineLvl", "9") != "9", settings.get("numId")
        if _RUNS_ON(element):
            told = [_NEW.pPr(_NEW.rPr(_NEW("del")))]
        elif is_heading or is_item:
            told = [_NEW.pPr(_NEW.pStyle({_W + "val": "heading" if is_heading else "item"}))]
    elif name == "r":
        direct = _settings(element, "w:rPr/*")
        settings = settings | styles(direct.get("rStyle", "")) | direct
        if kind := next((kind for key, kind in _UNSEEN.items() if settings.get(key)), None):
            left_out[kind] += any(element.itertext(_W + "t"))
            return []
        if settings.get("vertAlign") == "superscript":
            told = [_NEW.rPr(_NEW.vertAlign({_W + "val": "superscript"}))]
    children = (child for child in element if child.tag not in (_W + "pPr", _W + "rPr"))
    inside = [seen for child in children for seen in _bare(child, settings, styles, left_out)]
    return [_NEW(_KEPT[name], *told, *inside)] if name in _KEPT else inside
