"""Telling a text's headings, and its header of name, class and date, from its sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from ..queries.production_units import has_main_clause
from ..trees import Span, Tree
from .layout import SENTENCE_END, SMALL_WORDS, is_finished, is_heading, starts_item
from .records import Lookahead, Record, characters

_SAMPLED_RECORDS, _HEADER_LINES, _HEADER_WORDS, _SIGNATURE_WORDS = 200, 8, 25, 5
_WORD = re.compile(r"(?<![\w'’])[^\W\d_]+")
_SMALL_WORD = re.compile(SMALL_WORDS)
# As in "Anna B." and "3 May 2026.", where the stop ends no sentence.
_ENDS_A_LABEL = re.compile(r"(?:\b[^\W\d_]|\d)\.$")


def _is_in_title_case(text: str) -> bool:
    words = (word for word in _WORD.findall(text) if not word[0].isupper())
    return all(map(_SMALL_WORD.fullmatch, words))


def _is_in_header(text: str) -> bool:
    if len(text) > 10 * _HEADER_WORDS or len(text.split()) > _HEADER_WORDS:
        return False
    if starts_item(text) and not text[0].isdigit():
        return False
    if _is_in_title_case(text) and _ENDS_A_LABEL.search(text):
        return True
    return not is_finished(text) and (_is_in_title_case(text) or not SENTENCE_END.search(text))


def with_guessed_headings(records: Iterable[Record]) -> Iterator[Record]:
    """Flag a document's unmarked headings, the lines of its header, and a signature."""
    stream = Lookahead(records, characters)
    sample = list(stream.head(_SAMPLED_RECORDS))
    stops = sum(len(SENTENCE_END.findall(record.text)) for record in sample)
    if 4 * stops < max(len(sample) - _HEADER_LINES, 1):
        yield from stream  # In a transcript, no line has a stop.
        return
    before, in_header = "", True
    for number, (record, following) in enumerate(pairwise(chain(stream, [Record("", 0, "")]))):
        text, after = record.text, following.text
        in_header &= number < _HEADER_LINES and (record.is_heading or _is_in_header(text))
        is_signature = not after and len(text.split()) <= _SIGNATURE_WORDS and number > 0
        is_listed = starts_item(text) and (starts_item(before) or starts_item(after))
        is_guess = (in_header and bool(after) and not is_listed) or is_heading(
            text, before, after or " " * is_signature
        )
        if is_guess and not (record.is_heading or record.is_item):
            record = replace(record, is_heading=True, is_guess=True)
        yield record
        before = text


def sentences_to_count(
    text: str, spans: Sequence[Span], trees: Sequence[Tree], is_guess: bool = False
) -> list[bool]:
    """Tell which of a text's sentences are no headings. A line with a main clause is a sentence.

    `is_guess` says that the whole text looks like a heading.
    """
    texts = ["", *(text[start:end] for start, end in spans), ""]
    edges = [0, *chain(*spans), len(text)]
    breaks = ["\n" in text[end:start] for end, start in zip(edges[::2], edges[1::2], strict=True)]
    has_stops = 4 * sum(map(is_finished, texts)) >= len(spans)

    def is_counted(at: int, tree: Tree) -> bool:
        is_line = (at == 0 or breaks[at]) and breaks[at + 1]
        before, sentence, after = texts[at : at + 3]
        if is_guess or (has_stops and is_line and is_heading(sentence, before, after)):
            return has_main_clause(tree) and not _is_in_title_case(sentence)
        return True

    return [is_counted(*pair) for pair in enumerate(trees)]
