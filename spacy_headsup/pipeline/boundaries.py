"""Where sentences start, in a Doc that no earlier component has split."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import add

from spacy.tokens import Doc

from ..corpus.layout import (
    has_a_sentence_a_line,
    is_heading,
    may_part_sentences,
    quote_marks,
    starts_item,
)
from ..sentences.splitter import shipped_splitter
from ..trees.cleaning import clean_token


def find_starts(doc: Doc, texts: Sequence[str], spaces: Sequence[object]) -> list[int]:
    """The layout parts the text into blocks, and the learnt splitter finds the ends in each."""
    words = (at for at, text in enumerate(texts) if not text.isspace())
    first = next(words, len(texts))
    blocks = [0, *(at for at in _layout_starts(doc, texts, spaces) if at > first), len(texts)]
    starts = []
    for start, end in pairwise(blocks):
        inner = _learnt_starts(texts[start:end], spaces[start:end], doc.lang_)
        starts += [start, *(start + at for at in inner)]
    return starts


def _learnt_starts(texts: Sequence[str], spaces: Sequence[object], language: str) -> Iterator[int]:
    """The splitter reads the cleaned text, which has no note marks and nothing invisible."""
    parts = list(map(add, map(clean_token, texts), [" " if space else "" for space in spaces]))
    ends = list(accumulate(map(len, parts)))
    starts = shipped_splitter().starts("".join(parts), language, set(ends))
    # A token that is not read goes with the sentence before it.
    return (bisect_right(ends, start) for start in starts)


def _layout_starts(doc: Doc, texts: Sequence[str], spaces: Sequence[object]) -> Iterator[int]:
    """Yield the first token of each line that begins a paragraph, a list item or a quotation."""
    if not any(map(str.isspace, texts)):
        return
    gaps = [
        at for at, text in enumerate(texts) if text.isspace() and ("\n" in text or "\u2029" in text)
    ]
    lines = [
        "".join(texts[at] + " " * bool(spaces[at]) for at in range(gap + 1, end)).strip()
        for gap, end in pairwise([-1, *gaps, len(texts)])
    ]
    is_line_by_line = has_a_sentence_a_line(lines)
    previous, depth, in_list, is_alone = "", 0, False, True
    for gap, whole_line in zip([-1, *gaps], lines, strict=True):
        space, marks = texts[gap] if gap >= 0 else "", quote_marks(whole_line, depth > 0)
        line = whole_line[len(marks) :]
        is_item = starts_item(line, previous, in_list)
        is_capital = line[:1].isupper() and space.endswith("\n")
        # A wrapped line is never so much shorter than the next, and no heading ends in "when".
        is_title = is_alone and 2 * len(previous) < len(line) and is_heading(previous, "", line)
        after_heading = is_title and gap > 0 and not doc[gap - 1].is_stop
        is_alone = (
            space.count("\n") > 1
            or "\u2029" in space
            or marks.count(">") != depth
            or not previous
            or is_item
            or (is_capital and (in_list or after_heading))
            or (is_line_by_line and may_part_sentences(previous, line))
        )
        if is_alone and line:
            yield gap + 1
        previous, depth, in_list = line, marks.count(">"), is_item or (in_list and not is_alone)
