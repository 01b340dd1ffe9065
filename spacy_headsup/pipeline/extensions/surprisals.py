"""The stored form of surprisals, and the getters `span._.log_prob` and `token._.surprisal`.

A sentence has a span, and then one for each word. A `kb_id` is the surprisal of the word, or of the
sentence's end.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup, Token

from ..groups import GroupFormat, register_getters
from ..sentences import PlacedSentence, is_leaf

DEFAULT_KEY = "surprisals"
SURPRISALS = GroupFormat("headsup-lm:1:", "label_", "surprisals", "headsup_lm")


class Scored(NamedTuple):
    """A sentence, and the surprisal of each of its words and then of its end."""

    placed: PlacedSentence
    surprisals: Sequence[float]

    @property
    def positions(self) -> tuple[int, ...]:
        return self.placed.positions


def store_surprisals(doc: Doc, sentences: Iterable[Scored], key: str, prefix: str) -> None:
    spans = []
    for placed, (*words, end) in sentences:
        positions, mark = placed.positions, SURPRISALS.mark(placed.sentence.tokens, prefix)
        spans.append(Span(doc, positions[0], positions[-1] + 1, mark, kb_id=f"{end:.3f}"))
        for leaf, value in zip(placed.sentence.word_positions, words, strict=True):
            at = positions[leaf]
            spans.append(Span(doc, at, at + 1, "word", kb_id=f"{value:.3f}"))
    doc.spans[key] = SpanGroup(doc, name=key, spans=spans)


def _surprisal(token: Token, prefix: str, ends_within: Span | None = None) -> float:
    """Return the token's own and, if it ends a sentence that the span holds whole, the end's."""
    if not is_leaf(token):
        return 0.0
    sentence = SURPRISALS.sentence_at(token.doc, prefix, token.i)
    leaf, positions = bisect_left(sentence.positions, token.i), sentence.positions
    sentence.check_kept(leaf)
    indices = [index for index in sentence.outline.equal((leaf, leaf + 1)) if index]
    if ends_within is not None and token.i == positions[-1] and ends_within.start <= positions[0]:
        indices.append(0)
    return sum((float(sentence.group[sentence.first + index].kb_id_) for index in indices), 0.0)


def _get(name: str, prefix: str, item: Span | Token) -> float:
    if isinstance(item, Token):
        return _surprisal(item, prefix)
    return 0.0 - sum(_surprisal(token, prefix, item) for token in item)


def register_extensions(prefix: str = "", *, warn: bool = True) -> None:
    register_getters(_get, {Span: ["log_prob"], Token: ["surprisal"]}, prefix, warn)
