"""HTML: a record for each heading, paragraph, list item and table cell."""

import codecs
import re
from collections.abc import Iterable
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
# Unicode's line separator stands for a <br>, as a line's end in the source is only a space.
_BREAK = "\u2028"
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
    return _Prose(file, left_out, is_markdown, Joiner(html[:200_000])).read(page)


class _Prose:
    """Gathers a page's text into paragraphs."""

    def __init__(self, file: str, left_out: LeftOut, is_markdown: bool, join: Joiner) -> None:
        self._file, self._left_out = file, left_out
        self._is_markdown, self._join = is_markdown, join
        self._records, self._parts = list[Record](), list[str]()
        # The line that the walk has reached, and that on which the paragraph starts.
        self._line = self._start = 1
        # The open blocks. A paragraph in a table cell is still in that cell.
        self._blocks, self._open_code, self._has_prose = [""], 0, False

    def read(self, page: Any) -> list[Record]:
        skipped, walk = None, etree.iterwalk(page, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            if element.tag in _BLOCKS:
                self._end_paragraph()
            if event == "start" and (kind := _kind_of(element)):
                self._left_out[kind] += bool(element.text_content().strip())
                skipped = element
                walk.skip_subtree()
            elif event == "start":
                self._open(element)
            elif event == "end" and element is not skipped:
                self._close(element)
            elif event != "end" and not (element.text or "").startswith("?xml"):
                self._left_out[kinds.COMMENTS] += 1
            if event != "start":
                self._add(element.tail or "")
        self._end_paragraph()
        return self._records

    def _open(self, element: Any) -> None:
        if not self._is_markdown:
            self._line = max(self._line, element.sourceline or 0)
        elif (line := element.get(LINE_MARK, "")).isdecimal():
            self._line = int(line[:9])
        if element.tag in _BLOCKS:
            self._blocks.append(self._blocks[-1] if element.tag in ("p", "div") else element.tag)
        elif element.tag == "br" and self._parts[-1:] == [_BREAK]:
            self._end_paragraph()
        elif element.tag == "br" and self._parts:
            self._parts.append(_BREAK)
        self._open_code += _is_inline_code(element)
        self._add(UP * (element.tag == "sup") + (element.text or ""))

    def _close(self, element: Any) -> None:
        self._open_code -= _is_inline_code(element)
        if element.tag in _BLOCKS:
            self._blocks.pop()
        elif element.tag == "sup" and self._parts:
            self._parts.append(DOWN)

    def _add(self, data: str) -> None:
        for number, part in enumerate(data.split("\n\n") if self._blocks[-1] == "pre" else [data]):
            if number:
                self._end_paragraph()
            text, counts_lines = part.lstrip(), not self._is_markdown
            if text and not self._parts:
                self._start = self._line + counts_lines * part.count("\n", 0, len(part) - len(text))
            if text or (part and self._parts and self._parts[-1] != _BREAK):
                self._has_prose |= not self._open_code and any(map(is_word, text))
                self._parts.append(part if text else " ")
            self._line += counts_lines * part.count("\n")

    def _end_paragraph(self) -> None:
        whole, block = with_exponents("".join(self._parts), self._left_out), self._blocks[-1]
        if self._has_prose and any(map(is_word, whole)):
            shown = _SPACES.sub(" ", whole).split(_BREAK)
            lines = (self._join.lines(line.split("\n")) for line in shown)
            text = self._join.lines(lines, keep_breaks=True)
            may_be_label = block in _CAPTIONS and not is_finished(text)
            record = Record(
                file=self._file,
                line=self._start,
                text=text,
                is_heading=block in _HEADINGS or may_be_label,
                is_guess=may_be_label,
                is_item=block == "li",
            )
            self._records.append(record)
        elif any(map(is_word, whole)):
            self._left_out[kinds.CODE] += 1
        self._parts, self._has_prose = [], False


def _is_inline_code(element: Any) -> bool:
    return element.tag == "code" and element.getparent().tag != "pre"


def _reads_as_prose(text: str) -> bool:
    return is_finished(text.strip()) and len(text.split()) > 3 and not _SIGNS_OF_CODE.search(text)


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
