"""The passages of text in a source's file. Its entry names a reader, and the reader's options."""

import csv
import json
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import lxml.etree
import lxml.html
from markdown_it import MarkdownIt

_TIGHT = re.compile(r" (?=[,.;:!?%)\]»”])|(?<=[(\[«“]) |(?<=\w['’]) ")
_BOOK = re.compile(
    r"^\*\*\* ?START OF.*?$(.*?)^(?:\*\*\* ?END OF|End of (?:the )?Project G)", re.M | re.S
)


def passages(file: Path, part: dict) -> Iterator[str]:
    read = _READERS[part["reader"]]
    for content in _contents(file, part.get("members", "*")):
        # A wrong byte becomes U+FFFD, and a sentence with that is dropped.
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        for passage in read(text, **part.get("options", {})):
            yield re.sub(part["remove"], "", passage) if "remove" in part else passage


def _contents(file: Path, members: str) -> Iterator[bytes]:
    """An archive is read in memory, so its names lead nowhere."""

    def is_wanted(name: str) -> bool:
        return PurePosixPath(name).match(members) and not PurePosixPath(name).match(".*")

    if file.suffix == ".zip":
        with zipfile.ZipFile(file) as zipped:
            yield from map(zipped.read, sorted(filter(is_wanted, zipped.namelist())))
    elif file.name.endswith(".tar.gz"):
        with tarfile.open(file) as tarred:
            wanted = (member for member in tarred if member.isfile() and is_wanted(member.name))
            yield from (tarred.extractfile(member).read() for member in wanted)
    else:
        yield file.read_bytes()


def _lines(text: str) -> list[str]:
    return text.split("\n")


def _book(text: str) -> list[str]:
    """Return the paragraphs of a book from Project Gutenberg, without notices or headings."""
    body = match[1] if (match := _BOOK.search(text)) else text
    return [paragraph for paragraph in re.split(r"\n\s*\n", body) if not paragraph.isupper()]


def _tokens(text: str) -> Iterator[str]:
    """Each line starts with a token, and a blank line ends a sentence."""
    for block in re.split(r"\n\s*\n", text):
        spaced = " ".join(line.split()[0] for line in block.split("\n") if line.strip())
        yield _TIGHT.sub("", spaced)


def _json(text: str, key: str, where: dict[str, str] | None = None) -> Iterator[str]:
    """Yield the strings under `key`, at any depth, in the records that have the fields `where`."""

    def strings(value: Any, is_wanted: bool) -> Iterator[str]:
        if isinstance(value, dict):
            suits = (where or {}).items() <= value.items()
            for name, inner in value.items():
                yield from strings(inner, is_wanted or (suits and name == key))
        elif isinstance(value, list):
            yield from (found for inner in value for found in strings(inner, is_wanted))
        elif is_wanted and isinstance(value, str):
            yield from _lines(value)

    return strings(json.loads(text), False)


def _json_lines(text: str, key: str) -> Iterator[str]:
    return (passage for line in _lines(text) if line.strip() for passage in _json(line, key))


def _csv(text: str, columns: str, unless: str = "") -> Iterator[str]:
    """`columns` is a pattern. A row with anything in the column `unless` is left out."""
    for row in csv.DictReader(text.splitlines(keepends=True), restkey="", restval=""):
        if not (unless and row.get(unless)):
            yield from (cell for name, cell in row.items() if fnmatchcase(name, columns))


def _selected(text: str, xpath: str) -> list[Any]:
    return lxml.etree.fromstring(text.encode()).xpath(xpath)


def _xml(text: str, xpath: str) -> Iterator[str]:
    """What lies in an element's children, such as a note, is not its text."""
    return (" ".join(element.xpath("text()")) for element in _selected(text, xpath))


def _prose(html: str) -> Iterator[str]:
    """Yield the paragraphs and the items of lists, but not what is quoted or has code in it."""
    page = lxml.html.fragment_fromstring(html, create_parent=True)
    blocks = page.xpath("(.//p | .//li[not(p)])[not(ancestor::blockquote | .//code | .//li)]")
    return (block.text_content() for block in blocks)


def _markdown(text: str) -> Iterator[str]:
    return _prose(MarkdownIt().enable("table").render(re.sub(r"(?s)\A---\n.*?\n---\n", "", text)))


def _stack_exchange(text: str) -> Iterator[str]:
    """A post has a title and a body in HTML, and a comment has plain text."""
    for row in _selected(text, "row"):
        yield from (row.get("Title", ""), *_prose(row.get("Body", "")), row.get("Text", ""))


_READERS: dict[str, Callable[..., Iterable[str]]] = {
    "lines": _lines,
    "book": _book,
    "tokens": _tokens,
    "json": _json,
    "json_lines": _json_lines,
    "csv": _csv,
    "xml": _xml,
    "markdown": _markdown,
    "stack_exchange": _stack_exchange,
}
