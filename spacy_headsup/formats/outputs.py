"""The formats that trees and pictures are written in."""

import json
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from ..corpus.records import JSONL_KEY, Record
from ..io.outputs import FileKind
from ..io.reading import suffix_of
from ..queries.heads import head_by_dependencies
from ..trees import Tree, to_brackets

# The command line imports this for the formats' names, and does not wait for spaCy.
if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..pipeline.extensions.stored import PlacedTree

JSONL_VERSION = 1
# Each sentence's best trees, with their probabilities.
Best = Iterable[Sequence[tuple[Tree, float]]]

# JSON allows these in a string, but many readers take them for line ends.
LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

BRACKETS = FileKind("bracketed trees", ".mrg .psd .ptb")
JSONL = FileKind("parsed JSONL", ".jsonl .ndjson")
DOCBIN = FileKind("a DocBin", ".spacy")
MEASURES = FileKind("a table of measures", ".csv .tsv")


class Picture(StrEnum):
    html = "html"
    svg = "svg"
    forest = "forest"
    text = "text"


PICTURES = {
    Picture.html: FileKind("a page of trees", ".html .htm"),
    Picture.svg: FileKind("a picture of trees", ".svg"),
    Picture.forest: FileKind("trees in LaTeX", ".tex"),
    Picture.text: FileKind("drawn trees", ".txt"),
}


class MatchFormat(StrEnum):
    text = "text"
    jsonl = "jsonl"
    brackets = "brackets"
    csv = "csv"
    kwic = "kwic"


MATCHES = {
    MatchFormat.text: FileKind("a list of matches", ".txt"),
    MatchFormat.jsonl: FileKind("matches in JSONL", ".jsonl .ndjson"),
    MatchFormat.brackets: FileKind("matching trees", ".mrg .psd .ptb"),
    MatchFormat.csv: FileKind("a table of matches", ".csv .tsv"),
}


class Unit(StrEnum):
    file = "file"
    record = "record"
    sentence = "sentence"


class OutputFormat(StrEnum):
    brackets = "brackets"
    jsonl = "jsonl"
    spacy = "spacy"

    @classmethod
    def for_name(cls, name: str) -> "OutputFormat | None":
        return next((form for form in cls if suffix_of(name) in form.kind.suffixes.split()), None)

    @property
    def kind(self) -> FileKind:
        return {self.brackets: BRACKETS, self.jsonl: JSONL, self.spacy: DOCBIN}[self]

    @property
    def suffix(self) -> str:
        return self.kind.suffixes.split()[0]

    def dump(
        self, parsed: Iterable[tuple[Record, "Doc", Sequence["PlacedTree"]]], best: Best = ()
    ) -> bytes:
        if self is OutputFormat.spacy:
            from .docbin import packed_docs

            return packed_docs((record, doc) for record, doc, _ in parsed)
        if self is OutputFormat.jsonl:
            following = iter(best)
            lines = [_json_line(*triple, following) for triple in parsed]
        else:
            lines = [to_brackets(placed.tree) for _, _, trees in parsed for placed in trees]
        return "".join(line + "\n" for line in lines).encode()

    def joined(self, dumps: Iterable[bytes]) -> Iterator[bytes]:
        """Yield the bytes of one file that holds all the dumps."""
        from .docbin import merged_docbins

        yield from [merged_docbins(dumps)] if self is OutputFormat.spacy else dumps


def _json_line(record: Record, doc: "Doc", trees: Sequence["PlacedTree"], best: Best) -> str:
    def offsets(placed: "PlacedTree", start: int, end: int) -> dict[str, int]:
        span = doc[slice(*placed.doc_range(start, end))]
        return {"start": span.start_char, "end": span.end_char}

    def phrases(placed: "PlacedTree") -> Iterator[dict[str, Any]]:
        tokens, heads = placed.tree.tokens, placed.heads
        for start, end, label, confidence, functions in placed.tree.nodes:
            phrase = {**offsets(placed, start, end), "label": label, "confidence": confidence}
            phrase |= {"functions": functions} if functions else {}
            if heads:
                head = head_by_dependencies(range(start, end), tokens, heads)
                phrase["head"] = offsets(placed, head, head + 1)
            yield phrase

    sentences: list[dict[str, Any]] = [
        {
            **offsets(placed, 0, len(placed.tree)),
            "tree": to_brackets(placed.tree),
            "constituents": list(phrases(placed)),
        }
        for placed in trees
    ]
    for sentence, ranked in zip(sentences, best, strict=False):
        sentence["best"] = [
            {"tree": to_brackets(tree), "probability": float(f"{chance:.4g}")}
            for tree, chance in ranked
        ]
    fields = record.fields or {}
    ours: dict[str, Any] = {"version": JSONL_VERSION, "language": record.language}
    ours["sentences"] = sentences
    if record.is_heading:
        ours["heading"] = True
    if record.is_guess:
        ours["heading_is_guess"] = True
    if doc.text not in fields.values():  # The offsets need their text.
        ours["text"] = doc.text
    return json.dumps({**fields, JSONL_KEY: ours}, ensure_ascii=False).translate(LINE_ENDS)
