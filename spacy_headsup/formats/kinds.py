"""The formats' names and suffixes. The command line imports this, so it loads nothing heavy."""

from enum import StrEnum
from typing import Self

from ..io.outputs import FileKind
from ..io.reading import PathLike, suffix_of

BRACKETS = FileKind("bracketed trees", ".mrg .psd .ptb")
CLAUSES = FileKind("a table of clauses", ".csv .tsv")
CONLLU = FileKind("dependency trees", ".conllu")
DOCBIN = FileKind("a DocBin", ".spacy")
MEASURES = FileKind("a table of measures", ".csv .tsv")


class NamedFormat(StrEnum):
    """What a `--format` may say. Each member is that name, and the kind of file that it means."""

    kind: FileKind

    def __new__(cls, name: str, *kind: FileKind) -> Self:
        member = str.__new__(cls, name)
        member._value_, (member.kind,) = name, kind
        return member

    @classmethod
    def for_name(cls, path: PathLike) -> Self | None:
        return next((form for form in cls if suffix_of(path) in form.kind.suffixes.split()), None)


class OutputFormat(NamedFormat):
    brackets = "brackets", BRACKETS
    jsonl = "jsonl", FileKind("parsed JSONL", ".jsonl .ndjson")
    spacy = "spacy", DOCBIN
    conllu = "conllu", CONLLU
    csv = "csv", FileKind("a table of tokens", ".csv .tsv")


class MatchFormat(NamedFormat):
    text = "text", FileKind("a list of matches", ".txt")
    jsonl = "jsonl", FileKind("matches in JSONL", ".jsonl .ndjson")
    brackets = "brackets", FileKind("matching trees", BRACKETS.suffixes)
    csv = "csv", FileKind("a table of matches", ".csv .tsv")
    kwic = "kwic", FileKind("a concordance", ".txt")


class Picture(NamedFormat):
    html = "html", FileKind("a page of trees", ".html .htm")
    svg = "svg", FileKind("a picture of trees", ".svg")
    png = "png", FileKind("a picture of trees", ".png")
    pdf = "pdf", FileKind("pages of trees", ".pdf")
    forest = "forest", FileKind("trees in LaTeX", ".tex")
    text = "text", FileKind("drawn trees", ".txt")


class Unit(StrEnum):
    """What a row of measures is."""

    file = "file"
    record = "record"
    sentence = "sentence"
    word = "word"
