"""Word's .docx files, as they stand with all changes accepted, by way of mammoth's HTML.

mammoth does not follow styles, and skips what it does not know with all the text inside. So it is
given the bare text: no other part of the file, and thus no picture, link or map of styles.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import mammoth
from lxml import etree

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
_W = f"{{{_NAMES['w']}}}"
# Each is a test in XPath. What has no kind is not text that was lost.
_NO_PROSE = {
    # A text box's copy for older programs, and the formatting before a tracked change.
    "local-name()='Fallback' and preceding-sibling::*[1]//w:t": None,
    "self::w:rPrChange or self::w:pPrChange": None,
    "(self::w:del or self::w:moveFrom) and .//w:r": kinds.DELETED,
    "self::w:footnoteReference or self::w:endnoteReference": kinds.NOTES,
    "self::w:commentReference": kinds.COMMENTS,
    "local-name()='oMath'": kinds.FORMULAS,
    "self::w:rt": kinds.RUBY,
    "self::w:sdt/w:sdtPr/w:showingPlcHdr[not(@w:val='0' or @w:val='false')]": "empty form fields",
    "self::w:altChunk or self::w:subDoc": "embedded documents",
    "local-name()='relIds' or local-name()='chart'": "charts and diagrams",
}
_BARE = [_W + name for name in ("body", "tbl", "tr", "tc", "p", "r", "t", "sym")]
_CHARACTERS = {
    **dict.fromkeys([_W + "tab", _W + "ptab"], " "),
    **dict.fromkeys([_W + "br", _W + "cr"], "\n"),
    _W + "noBreakHyphen": "-",
}
_UNSEEN = {
    "vanish": kinds.HIDDEN,
    "strike": kinds.DELETED,
    "dstrike": kinds.DELETED,
    "noteMark": kinds.NOTE_MARKS,
}
# Paragraphs whose end was deleted, and drop caps.
_RUNS_ON = etree.XPath(
    "//w:p[w:pPr[w:rPr/w:del or w:rPr/w:moveFrom or w:framePr/@w:dropCap!='none']]",
    namespaces=_NAMES,
)
_HEADING_STYLES = "heading", "title", "subtitle", "toc", "caption"
_STYLE_MAP = "p.heading => h1:fresh\np.item => li:fresh"

Settings = dict[str, str]
Styles = Callable[[str | None], Settings]


def read_word(file: str, data: bytes, left_out: LeftOut) -> list[Record]:
    if data.startswith(_OLD_CONTAINER):
        problem = "it is encrypted, or in Word's old format. Save it as .docx, with no password."
        raise InputError(file, problem)
    try:
        document, styles = _unpacked(file, zipfile.ZipFile(io.BytesIO(data)), left_out)
        pieces = sum(1 for _ in document.iter(*_BARE, *_CHARACTERS))
        _check(file, pieces, MAX_BARE_ELEMENTS, "paragraphs and pieces of text")
        _make_bare(document, _inherited(styles), left_out)
        with zipfile.ZipFile(bare := io.BytesIO(), "w") as archive:
            archive.writestr("word/document.xml", etree.tostring(document, encoding="utf-8"))
        done = mammoth.convert_to_html(bare, style_map=_STYLE_MAP, ignore_empty_paragraphs=False)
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


def _unpacked(file: str, archive: zipfile.ZipFile, left_out: LeftOut) -> tuple[Any, list[Any]]:
    """Return the main part and the styles, and count the headers and footers."""
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
    _check(file, sum(part.file_size for part in parts), MAX_XML_BYTES, "bytes")
    # Word writes no other kind of packing, and the others cannot be unpacked within a bound.
    xml = {
        part.filename: archive.open(part).read(part.file_size)
        for part in parts
        if part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    }
    _check(
        file, sum(x.count(b"<") - x.count(b"</") for x in xml.values()), MAX_ELEMENTS, "elements"
    )

    def parsed(name: str) -> Any:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(xml[name].replace(_STRICT, _NAMES["w"].encode()), parser)

    for name in filter(re.compile(r"word/(header|footer)\d*\.xml").fullmatch, xml):
        left_out[kinds.FURNITURE] += any(parsed(name).itertext(_W + "t"))
    [main] = (
        link for link in parsed("_rels/.rels") if link.get("Type").endswith("/officeDocument")
    )
    sheets = map(parsed, filter(re.compile(r"word/styles\d*\.xml").fullmatch, xml))
    return parsed(main.get("Target").lstrip("/")), [
        s for sheet in sheets for s in sheet.iter(_W + "style")
    ]


def _settings(element: Any, *paths: str) -> Settings:
    """A switch that is merely present is on, and one that is off is an empty string."""
    found = (setting for path in paths for setting in element.iterfind(path, _NAMES))
    values = {s.tag.removeprefix(_W): s.get(_W + "val", s.get(_W + "ascii", "1")) for s in found}
    return {name: "" if value in ("0", "false", "off") else value for name, value in values.items()}


def _inherited(styles: list[Any]) -> Styles:
    """Return a function from a style's id to its settings, with those of the styles under it."""
    by_id = {style.get(_W + "styleId"): style for style in styles}

    @cache
    def settings(style_id: str | None) -> Settings:
        # A style that is based on itself ends the chain.
        style = by_id.pop(style_id, etree.Element("style"))
        found = _settings(style, "w:name", "w:basedOn", "w:pPr//*", "w:rPr/*")
        name = found.get("name", style_id or "").lower()
        if name.startswith(_HEADING_STYLES):
            found["outlineLvl"] = "1"
        if re.fullmatch("(foot|end)note ?(reference|anchor)", name):
            found["noteMark"] = "1"
        return (settings(found["basedOn"]) if "basedOn" in found else {}) | found

    return settings


def _formatting(document: Any, styles: Styles, left_out: LeftOut) -> Iterator[tuple[Any, str, str]]:
    """Empty the runs that are not shown. Yield what mammoth must know: an element and a setting."""
    inherited = {}
    for paragraph in document.iter(_W + "p"):
        direct = _settings(paragraph, "w:pPr/*", "w:pPr/w:numPr/*")
        inherited[paragraph] = styles(direct.get("pStyle"))
        settings = inherited[paragraph] | direct
        if settings.get("outlineLvl", "9") != "9":
            yield paragraph, "pPr/pStyle", "heading"
        elif settings.get("numId"):
            yield paragraph, "pPr/pStyle", "item"
    for run in list(document.iter(_W + "r")):
        direct, text = _settings(run, "w:rPr/*"), "".join(run.itertext(_W + "t"))
        settings = inherited.get(next(run.iterancestors(_W + "p"), None), {})
        settings = settings | styles(direct.get("rStyle")) | direct
        if kind := next((kind for name, kind in _UNSEEN.items() if settings.get(name)), None):
            left_out[kind] += bool(text)
            run.clear()
        elif settings.get("rFonts") == "Symbol" and len(text) == 1:  # Its m shows as μ.
            etree.strip_elements(run, _W + "t")
            etree.SubElement(
                run, _W + "sym", {_W + "font": "Symbol", _W + "char": f"{ord(text):X}"}
            )
        if settings.get("vertAlign") == "superscript":
            yield run, "rPr/vertAlign", "superscript"


def _make_bare(document: Any, styles: Styles, left_out: LeftOut) -> None:
    for test, kind in _NO_PROSE.items():
        for element in document.xpath(f"//*[{test}]", namespaces=_NAMES):
            left_out.update([kind] if kind else ())
            element.clear()
    told, joined = list(_formatting(document, styles, left_out)), _RUNS_ON(document)
    etree.strip_elements(document, _W + "pPr", _W + "rPr")
    for element in document.iterdescendants("*"):
        if element.tag in _CHARACTERS:
            element.tag, element.text = _W + "t", _CHARACTERS[element.tag]
        elif element.tag not in _BARE:  # mammoth reads what a w:pict holds after its paragraph.
            element.tag = _W + "pict" if element.tag == _W + "txbxContent" else "other"
    etree.strip_tags(document, "other")
    # With no paragraph to run on into, mammoth would lose it.
    told += [(p, "pPr/rPr/del", "") for p in joined if getattr(p.getnext(), "tag", "") == p.tag]
    for element, path, value in told:
        for name in path.split("/"):
            child = etree.Element(_W + name)
            element.insert(0, child)
            element = child
        element.set(_W + "val", value)
