"""HTML: a record for each heading, paragraph, list item and table cell."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import Any

import lxml.html
import webencodings
from lxml import etree

from ..errors import InputError
from ..trees import is_word
from . import left_out as kinds
from .hyphens import Joiner
from .layout import is_finished
from .left_out import LeftOut
from .raised import DOWN, UP, with_exponents
from .records import Record
from .styles import apply_styles

# A document is read whole.
MAX_DOCUMENT_CHARS = 20_000_000
# Markdown's HTML says by these which line an element is from, and what kind of omission it is.
LINE_MARK, KIND_MARK = "data-headsup-line", "data-headsup-left-out"

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# These often hold a mere label or number, which counts as a heading.
_CAPTIONS = {"td", "th", "dt", "caption", "figcaption", "summary", "legend"}
_BLOCKS = {
    *_HEADINGS,
    *_CAPTIONS,
    *("address", "article", "aside", "blockquote", "body", "center", "dd", "details", "div", "dl"),
    *("fieldset", "figure", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p"),
    *("pre", "section", "table", "tr", "ul"),
}
_NO_PROSE = {
    **dict.fromkeys(["script", "style"], "scripts and styles"),
    **dict.fromkeys(["template", "noscript", "iframe"], kinds.HIDDEN),
    **dict.fromkeys(["nav", "button", "select", "textarea"], "menus and controls"),
    **dict.fromkeys(["svg", "audio", "video", "canvas"], "figures and media"),
    **dict.fromkeys(["del", "s", "strike"], kinds.DELETED),
    **dict.fromkeys(["rt", "rp"], kinds.RUBY),
    "title": "page titles",
    "math": kinds.FORMULAS,
}
_NOTE_ROLES = {
    "doc-noteref": kinds.NOTE_MARKS,
    "doc-footnote": kinds.NOTES,
    "doc-endnotes": kinds.NOTES,
}
_WINDOWS_NAMES = {"cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5"}
_XML_ENCODING = re.compile(r"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w-]+)")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_LINKS_TO_NOTE = etree.XPath(
    "(a | parent::a[not(text())])[contains(@href, '#')][string-length() < 9]"
)
_SPACES = re.compile(r"[ \t\r\f]+")
_SIGNS_OF_CODE = re.compile(r"[{}=<>_|\\]|\w\(|^\s*[#$]", re.MULTILINE)


def declared_encoding(head: bytes) -> str | None:
    """Return the encoding that a page names, as browsers do. A byte-order mark overrules it."""
    if head.startswith(codecs.BOM_UTF8) or 0 in head:
        return None
    page = etree.fromstring(b"<html>" + head, lxml.html.HTMLParser(encoding="iso-8859-1"))
    names = (
        meta.get("charset") or next(iter(_CHARSET.findall(meta.get("content", ""))), "")
        for meta in page.iter("meta")
    )
    first = _XML_ENCODING.findall(head[:200].decode("latin-1"))
    labels = (_WINDOWS_NAMES.get(name.lower(), name) for name in (*first, *names))
    found = next(filter(None, map(webencodings.lookup, labels)), None)
    # Unicode is told more surely from the bytes: editors save pages without mending their <meta>.
    if not found or found.name.startswith("utf"):
        return None
    return "gb18030" if found.name == "gbk" else found.codec_info.name


def whole_text(file: str, lines: Iterable[str]) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line) + 1) > MAX_DOCUMENT_CHARS:
            problem = f"the document is over {MAX_DOCUMENT_CHARS:,} characters long. Split it."
            raise InputError(file, problem)
    return "\n".join(kept)


def read_html(file: str, html: str, left_out: LeftOut, is_markdown: bool = False) -> list[Record]:
    # Text after </html> is shown by browsers, and would be dropped here.
    html = re.sub(r"</(?:html|body)\s*>", "", html, flags=re.IGNORECASE)
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = etree.fromstring(f"<html>{html}".encode(), parser)
    for fault in parser.error_log.filter_from_fatals():
        problem = f"this HTML cannot be read ({fault.message.partition(',')[0].strip()})."
        raise InputError(file, f"{problem} Mend it, or give --input-format text.", fault.line)
    apply_styles(page, left_out)
    return list(_Prose(file, left_out, is_markdown, Joiner(html[:200_000])).records(page))


def _reads_as_prose(text: str) -> bool:
    return is_finished(text.strip()) and len(text.split()) > 3 and not _SIGNS_OF_CODE.search(text)


class _Prose:
    def __init__(self, file: str, left_out: LeftOut, is_markdown: bool, join: Joiner) -> None:
        self._file, self._left_out = file, left_out
        self._is_markdown, self._join = is_markdown, join
        self._parts: list[str] = []
        # The line that the walk has reached, and that on which the paragraph starts.
        self._line = self._start = 1
        # The open blocks. A paragraph in a table cell is still in that cell.
        self._blocks, self._open_code, self._has_prose = [""], 0, False

    def records(self, page: Any) -> Iterator[Record]:
        skipped = None
        walk = etree.iterwalk(page, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            tag, is_code = element.tag, element.tag == "code" and element.getparent().tag != "pre"
            if tag in _BLOCKS or (tag, event, self._parts[-1:]) == ("br", "start", ["\n"]):
                yield from self._paragraph()
            if event == "start":
                self._move_to(element)
                if kind := _kind_of(element):
                    self._left_out[kind] += bool(element.text_content().strip())
                    skipped = element
                    walk.skip_subtree()
                    continue
                self._open_code += is_code
                if tag in _BLOCKS:
                    self._blocks.append(self._blocks[-1] if tag in ("p", "div") else tag)
                self._parts += ["\n"] * (tag == "br" and bool(self._parts))
                yield from self._add(UP * (tag == "sup") + (element.text or ""))
                continue
            if event != "end":
                self._left_out[kinds.COMMENTS] += not (element.text or "").startswith("?xml")
            elif element is not skipped:
                self._open_code -= is_code
                self._parts += [DOWN] * (tag == "sup" and bool(self._parts))
                del self._blocks[len(self._blocks) - (tag in _BLOCKS) :]
            yield from self._add(element.tail)
        yield from self._paragraph()

    def _move_to(self, element: Any) -> None:
        if not self._is_markdown:
            self._line = max(self._line, element.sourceline or 0)
        elif (line := element.get(LINE_MARK, "")).isdecimal():
            self._line = int(line[:9])

    def _add(self, data: str | None) -> Iterator[Record]:
        is_preformatted = self._blocks[-1] == "pre"
        for number, part in enumerate(
            (data or "").split("\n\n") if is_preformatted else [data or ""]
        ):
            yield from self._paragraph() if number else ()
            text, counts_lines = part.lstrip(), not self._is_markdown
            if text and not self._parts:
                self._start = self._line + counts_lines * part.count("\n", 0, len(part) - len(text))
            if text or (part and self._parts and self._parts[-1] != "\n"):
                self._has_prose |= not self._open_code and any(map(is_word, text))
                self._parts.append(part if text else " ")
            self._line += counts_lines * part.count("\n")

    def _paragraph(self) -> Iterator[Record]:
        whole, block = with_exponents("".join(self._parts), self._left_out), self._blocks[-1]
        if self._has_prose and any(map(is_word, whole)):
            text = self._join.lines(_SPACES.sub(" ", whole).split("\n"))
            is_heading = block in _HEADINGS or (block in _CAPTIONS and not is_finished(text))
            yield Record(
                self._file, self._start, text, is_heading=is_heading, is_item=block == "li"
            )
        elif any(map(is_word, whole)):
            self._left_out[kinds.CODE] += 1
        self._parts, self._has_prose = [], False


def _kind_of(element: Any) -> str | None:
    """Name the kind of an element that holds no prose."""
    if element.tag == "pre" and next(element.iterancestors("pre"), None) is None:
        return _marked(element) if _reads_as_prose(element.text_content()) else kinds.CODE
    if element.tag == "sup" and _LINKS_TO_NOTE(element):
        return kinds.NOTE_MARKS
    if element.get("hidden") is not None:
        return kinds.HIDDEN
    return _NO_PROSE.get(element.tag) or _NOTE_ROLES.get(element.get("role")) or _marked(element)


def _marked(element: Any) -> str | None:
    known = kinds.NOTES, kinds.FORMULAS, kinds.CODE
    return kind if (kind := element.get(KIND_MARK)) in known else None
