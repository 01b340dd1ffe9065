"""Word's .docx files: a record for each paragraph, as it stands with all changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from lxml import etree

from ..errors import InputError
from ..trees import is_word
from . import left_out as kinds
from .hyphens import Joiner
from .layout import is_finished, is_note_mark
from .left_out import LeftOut
from .records import Record

MAX_UNPACKED_BYTES, MAX_XML_BYTES = 500_000_000, 100_000_000

# Word puts an encrypted document into the container of its old format.
_OLD_CONTAINER = bytes.fromhex("d0cf11e0")
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_NO_PROSE = {
    **dict.fromkeys(map(qn, ["w:del", "w:moveFrom"]), kinds.DELETED),
    **dict.fromkeys(map(qn, ["w:footnoteReference", "w:endnoteReference"]), kinds.NOTES),
    qn("w:commentReference"): kinds.COMMENTS,
    qn("m:oMath"): kinds.FORMULAS,
    qn("w:rt"): "ruby readings",
}
# A paragraph's settings, and a text box's copy for older programs.
_NO_TEXT = qn("w:pPr"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_HEADING_STYLES = "heading", "title", "subtitle", "toc", "caption"


def read_word(file: str, data: bytes, left_out: LeftOut) -> list[Record]:
    if data.startswith(_OLD_CONTAINER):
        problem = "it is encrypted, or in Word's old format. Save it as .docx, with no password."
        raise InputError(file, problem)
    try:
        _check_size(file, zipfile.ZipFile(io.BytesIO(data)).infolist())
        document = docx.Document(io.BytesIO(data))
        for relation in document.part.rels.values():
            if relation.reltype.endswith(("/header", "/footer")):
                texts = relation.target_part.element.iter(qn("w:t"))
                left_out[kinds.FURNITURE] += any(own.text for own in texts)
        return list(_Body(file, document, left_out).records())
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The archive, the XML and the library share no class of error.
        problem = f"it is damaged, or not a Word file ({str(error)[:200]}). Save it again."
        raise InputError(file, problem) from error


def _check_size(file: str, members: list[zipfile.ZipInfo]) -> None:
    xml = [own for own in members if own.filename.endswith((".xml", ".rels"))]
    for counted, most in ((members, MAX_UNPACKED_BYTES), (xml, MAX_XML_BYTES)):
        if sum(own.file_size for own in counted) > most:
            raise InputError(file, f"it unpacks to over {most:,} bytes. Split it.")


def _setting(element: Any, path: str) -> str | None:
    """Return the value at a path such as rPr/vanish. A switch that is merely present is on."""
    found = element.find("/".join(qn(f"w:{name}") for name in path.split("/")))
    value = None if found is None else found.get(qn("w:val"), "1")
    return None if value in ("0", "false", "off") else value


class _Body:
    def __init__(self, file: str, document: Any, left_out: LeftOut) -> None:
        self._file, self._body, self._left_out = file, document.element.body, left_out
        styles = document.styles.element.iter(qn("w:style"))
        self._styles = {own.get(qn("w:styleId")): own for own in styles}

    def records(self) -> Iterator[Record]:
        """A paragraph's number stands in for its line. A text box lies inside a paragraph."""
        walk, number = etree.iterwalk(self._body, events=("start", "end")), 0
        join, parts, carried = Joiner(""), [list[str]()], list[str]()
        for event, element in walk:
            if element.tag == qn("w:p") and event == "start":
                parts.append(carried)
                carried = []
            elif element.tag == qn("w:p") and _setting(element, "pPr/rPr/del"):
                carried = parts.pop()  # Its end was deleted, so it runs on into the next.
            elif element.tag == qn("w:p"):
                number, text = number + 1, join.lines("".join(parts.pop()).split("\n"))
                yield from [self._record(element, number, text)] if is_word(text[:200]) else ()
            elif event == "start":
                if (kind := self._kind_of(element)) or element.tag in _NO_TEXT:
                    self._left_out.update([kind] if kind else ())
                    walk.skip_subtree()
                elif element.tag == qn("w:t"):
                    parts[-1].append(element.text or "")
                elif element.tag in _CHARACTERS:
                    parts[-1].append(_CHARACTERS[element.tag])

    def _formatting(self, element: Any, style: str, path: str) -> str | None:
        named = self._styles.get(_setting(element, style))
        return _setting(element, path) or (None if named is None else _setting(named, path))

    def _kind_of(self, element: Any) -> str | None:
        if element.tag != qn("w:r") or not (text := element.findtext(qn("w:t"))):
            return _NO_PROSE.get(element.tag)
        if self._formatting(element, "rPr/rStyle", "rPr/vanish"):
            return kinds.HIDDEN
        if _setting(element, "rPr/strike") or _setting(element, "rPr/dstrike"):
            return kinds.DELETED
        is_raised = self._formatting(element, "rPr/rStyle", "rPr/vertAlign") == "superscript"
        return kinds.NOTE_MARKS if is_raised and is_note_mark(text) else None

    def _record(self, paragraph: Any, number: int, text: str) -> Record:
        name = self._formatting(paragraph, "pPr/pStyle", "name")
        style = (name or _setting(paragraph, "pPr/pStyle") or "").lower()
        is_label = paragraph.getparent().tag == qn("w:tc") and not is_finished(text)
        is_item = self._formatting(paragraph, "pPr/pStyle", "pPr/numPr") is not None
        is_heading = is_label or style.startswith(_HEADING_STYLES)
        return Record(self._file, number, text, is_heading=is_heading, is_item=is_item)
