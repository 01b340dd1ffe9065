"""Markdown and HTML: a record for each heading, paragraph, list item and table cell."""

import re
import warnings
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

from ..errors import HeadsupWarning, InputError
from ..trees import is_word
from ..trees.sentence import is_unspaced_script
from .layout import is_finished
from .records import Record

# A document is read whole.
MAX_DOCUMENT_CHARS = 20_000_000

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
    *("script", "style", "title", "template", "noscript", "pre", "svg", "math", "iframe"),
    *("nav", "button", "select", "textarea", "rt", "rp", "audio", "video", "canvas"),
}
# HTML lets these go without an end tag, so they cannot be skipped up to one.
_UNCLOSED = {"p", "li", "dt", "dd", "td", "th", "tr", "img", "input", "br", "hr", "link", "meta"}
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[\w-]+ *[:=]).*?\n\1[ \t]*$", re.S | re.M)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_LINE_MARK = "data-headsup-line"


def read_html(file: str, lines: Iterable[str]) -> Iterator[Record]:
    yield from _Extractor(file, is_markdown=False).records(_whole(file, lines))


def read_markdown(file: str, lines: Iterable[str]) -> Iterator[Record]:
    """Go by way of HTML, which Markdown may hold too."""
    from markdown_it import MarkdownIt

    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), _whole(file, lines), 1)
    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    tokens = markdown.parse(text)
    for token in tokens:
        if token.map and token.nesting == 1:
            token.attrSet(_LINE_MARK, token.map[0] + 1)
        elif token.map and token.type == "html_block":
            token.content = f'<hr {_LINE_MARK}="{token.map[0] + 1}">{token.content}'
    html = markdown.renderer.render(tokens, markdown.options, {})
    yield from _Extractor(file, is_markdown=True).records(html)


def _whole(file: str, lines: Iterable[str]) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line) + 1) > MAX_DOCUMENT_CHARS:
            problem = f"the document is over {MAX_DOCUMENT_CHARS:,} characters long. Split it."
            raise InputError(file, problem)
    return "\n".join(kept)


def _one_space(gap: re.Match[str]) -> str:
    sides = gap.string[gap.start() - 1], gap.string[gap.end()]
    return "" if "\n" in gap[0] and all(map(is_unspaced_script, sides)) else " "


class _Extractor(HTMLParser):
    def __init__(self, file: str, is_markdown: bool) -> None:
        super().__init__()
        self._file, self._is_markdown = file, is_markdown
        self._found: list[Record] = []
        self._parts: list[str] = []
        self._line, self._block, self._has_prose, self._in_code = 1, "", False, False
        # The element whose content is being skipped, and how many of its kind are open.
        self._skipped, self._open = "", 0

    def records(self, html: str) -> list[Record]:
        # The parser holds back text until a tag follows. `close` is slow on unfinished tags.
        try:
            self.feed(f"{html}\n<hr>")
        except AssertionError as error:  # Its way to refuse a declaration such as <![x]>.
            problem = f"this is not HTML ({error}). Mend it, or give --input-format text."
            raise InputError(self._file, problem, self.getpos()[0]) from error
        if self.rawdata or self._open:
            what = f"<{self._skipped}>" if self._open else "a tag or a comment"
            message = f"{self._file}: {what} is never closed, so the text after it is left out."
            warnings.warn(message, HeadsupWarning, stacklevel=2)
        self._end_block()
        return self._found

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if self._open:
            self._open += tag == self._skipped and tag not in ("rt", "rp")
            return
        if tag in _BLOCKS or (tag == "br" and self._parts[-1:] == ["\n"]):
            self._end_block()
            # A paragraph in a table cell is still in that cell.
            self._block = self._block if tag in ("p", "div", "br") else tag
            if self._is_markdown and (line := given.get(_LINE_MARK) or "").isdecimal():
                self._line = int(line[:9])
        elif tag == "br":
            self._parts.append("\n")
        self._in_code |= tag == "code"
        if tag in _NO_PROSE or ("hidden" in given and tag not in _UNCLOSED):
            self._skipped, self._open = tag, 1

    def handle_endtag(self, tag: str) -> None:
        if self._open:
            self._open -= tag == self._skipped or (tag == "ruby" and self._skipped in ("rt", "rp"))
        elif tag in _BLOCKS:
            self._end_block()
            self._block = self._block if tag in ("p", "div") else ""
        self._in_code &= tag != "code"

    def handle_data(self, data: str) -> None:
        text = data.lstrip()
        if self._open or not (text or (self._parts and self._parts[-1] != "\n")):
            return
        if not (self._parts or self._is_markdown):
            self._line = self.getpos()[0] + data.count("\n", 0, len(data) - len(text))
        self._has_prose |= not self._in_code and any(map(is_word, text))
        self._parts.append(data if text else " ")

    def _end_block(self) -> None:
        text = _SPACE.sub(_one_space, "".join(self._parts).strip())
        if self._has_prose:
            is_label = self._block in _CAPTIONS and not is_finished(text)
            is_heading = is_label or self._block in _HEADINGS
            self._found.append(Record(self._file, self._line, text, is_heading=is_heading))
        self._parts, self._has_prose = [], False
