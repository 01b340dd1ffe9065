"""`._.chunks`, on a Doc or a Span."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from numbers import Integral, Real

from spacy.tokens import Doc, Span

from ...corpus.layout import is_heading
from ...errors import ConfigError
from ...queries.chunks import Size, cut_parts
from ...queries.packing import packed
from ...trees.tree import span_within
from ..codec import read_tree
from .queries import stored_sentences


def chunks(
    item: Doc | Span, prefix: str, max_chars: int, *, pack: bool = False, size: Size = len
) -> list[Span]:
    """Return Spans that hold each of its words and marks once. docs/applications.md has more."""
    if isinstance(max_chars, bool) or not isinstance(max_chars, Integral) or max_chars < 1:
        raise ConfigError(f"max_chars must be a whole number above 0, not {max_chars!r}.")
    if not callable(size) or not isinstance(size("a"), Real):
        raise ConfigError("size must be a function from a string to a number, as `len` is.")
    found: list[Span] = []
    parts = _cut_sentences(item[:], prefix, max_chars, size)
    for are_whole, run in groupby(parts, key=lambda pieces: len(pieces) == 1):
        spans = [span for pieces in run for span in pieces]
        found += _joined(spans, max_chars, size) if pack and are_whole else spans
    return found


def _cut_sentences(span: Span, prefix: str, most: int, size: Size) -> Iterator[list[Span]]:
    """Yield each sentence's chunks. A blank line in a sentence makes two of it."""
    doc = span.doc
    for sentence in stored_sentences(span, prefix):
        placed = read_tree(sentence, arcs=False)
        gaps = ["", *(_gap(doc, left, right) for left, right in pairwise(placed.positions))]
        first, after = span_within(placed.positions, (span.start, span.end))
        breaks = [leaf for leaf in range(first + 1, after) if _line_ends(gaps[leaf]) > 1]
        parts = list(pairwise([first, *breaks, after]))
        for runs in cut_parts(placed.tree, gaps, parts, most, size):
            yield [doc[slice(*placed.doc_range(*run))] for run in runs]


def _gap(doc: Doc, left: int, right: int) -> str:
    return doc[left].whitespace_ + doc[left + 1 : right].text_with_ws


def _line_ends(gap: str) -> int:
    """A blank line, or a paragraph's separator, counts as two, and so does any more."""
    return 2 if "\u2029" in gap else min(len(f"{gap} ".splitlines()) - 1, 2)


def _joined(sentences: Sequence[Span], most: int, size: Size) -> list[Span]:
    doc, offset = sentences[0].doc, sentences[0].start_char
    text = doc[sentences[0].start : sentences[-1].end].text

    def text_of(start: int, end: int) -> str:
        return text[sentences[start].start_char - offset : sentences[end - 1].end_char - offset]

    breaks = [_line_ends(_gap(doc, a.end - 1, b.start)) for a, b in pairwise(sentences)]
    # In text with no blank line, a line is a paragraph. A heading belongs to the one below it.
    strongest, count = max([1, *breaks]), len(sentences)
    ends = [at for at, strength in enumerate(breaks, 1) if strength == strongest]
    kept = [b for a, b in pairwise([0, *ends]) if not is_heading(text_of(a, b), "", "More")]
    runs = packed(count, [*kept, count], lambda start, end: size(text_of(start, end)) / most)
    return [doc[sentences[start].start : sentences[end - 1].end] for start, end in runs]
