"""The stored form of surprisals, and the getters `span._.log_prob` and `token._.surprisal`.

As with trees, it is one SpanGroup, whose labels and `kb_id`s survive DocBin. A sentence has a span,
labelled with the version and a checksum of its tokens, and then one for each word. A `kb_id` is the
surprisal of the word, or of the sentence's end. Three decimals keep the set of strings small.
"""

import warnings
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup, Token

from ..errors import HeadsupError, HeadsupWarning, NotParsedError
from .sentences import PlacedSentence, is_leaf, place_sentence
from .stored import token_checksum

DEFAULT_KEY = "surprisals"

_FAMILY = "headsup-lm:"
_VERSION = f"{_FAMILY}1:"
_CHANGED = "The Doc's tokens or spans have changed since it was scored. Score it again."


class Scored(NamedTuple):
    """A sentence, and the surprisal of each of its words and then of its end."""

    placed: PlacedSentence
    surprisals: Sequence[float]


def store_surprisals(doc: Doc, sentences: Iterable[Scored], key: str, prefix: str) -> None:
    spans = []
    for placed, (*words, end) in sentences:
        positions, mark = placed.positions, _mark(placed, prefix)
        spans.append(Span(doc, positions[0], positions[-1] + 1, mark, kb_id=f"{end:.3f}"))
        for leaf, value in zip(placed.sentence.word_positions, words, strict=True):
            at = positions[leaf]
            spans.append(Span(doc, at, at + 1, "word", kb_id=f"{value:.3f}"))
    doc.spans[key] = SpanGroup(doc, name=key, spans=spans)


def _mark(placed: PlacedSentence, prefix: str) -> str:
    return f"{_VERSION}{token_checksum(placed.sentence.tokens)}:{prefix}"


def _find_group(doc: Doc, prefix: str) -> SpanGroup:
    for group in doc.spans.values():
        label = group[0].label_ if len(group) else ""
        if label.startswith(_FAMILY) and not label.startswith(_VERSION):
            raise HeadsupError("A later release stored these surprisals. Upgrade spacy-headsup.")
        if label.startswith(_VERSION) and label.split(":", 3)[3] == prefix:
            return group
    raise NotParsedError('This Doc has no surprisals. Run it through the component "headsup_lm".')


def _sentence_at(doc: Doc, position: int, prefix: str) -> tuple[Span, dict[int, float]]:
    """Return the stored sentence that has this leaf, and its words' surprisals by position."""
    group = _find_group(doc, prefix)
    index = bisect_right(range(len(group)), position, key=lambda at: group[at].start) - 1
    while index > 0 and not group[index].label_.startswith(_VERSION):
        index -= 1
    sentence = group[max(index, 0)]
    if not sentence.start <= position < sentence.end <= len(doc):
        raise NotParsedError(_CHANGED)
    placed = place_sentence(doc[sentence.start : sentence.end])
    wanted = [placed.positions[leaf] for leaf in placed.sentence.word_positions]
    words = [group[at] for at in range(index + 1, min(index + 1 + len(wanted), len(group)))]
    if sentence.label_ != _mark(placed, prefix) or [word.start for word in words] != wanted:
        raise NotParsedError(_CHANGED)
    return sentence, {word.start: float(word.kb_id_) for word in words}


def _surprisal(prefix: str, token: Token) -> float:
    return _sentence_at(token.doc, token.i, prefix)[1].get(token.i, 0.0) if is_leaf(token) else 0.0


def _log_prob(prefix: str, span: Span) -> float:
    """Sum over the span's words, and over the end of each sentence that it holds whole."""
    total, reached = 0.0, span.start
    for token in span:
        if token.i >= reached and is_leaf(token):
            sentence, words = _sentence_at(span.doc, token.i, prefix)
            total -= sum(value for at, value in words.items() if span.start <= at < span.end)
            if span.start <= sentence.start and sentence.end <= span.end:
                total -= float(sentence.kb_id_)
            reached = sentence.end
    return total


def register_extensions(prefix: str = "", *, warn: bool = True) -> None:
    """Register the getters, and leave alone a name that another package has taken."""
    for owner, name, getter in ((Span, "log_prob", _log_prob), (Token, "surprisal", _surprisal)):
        if not owner.has_extension(prefix + name):
            owner.set_extension(prefix + name, getter=partial(getter, prefix))
        elif warn and getattr(owner.get_extension(prefix + name)[2], "func", None) is not getter:
            advice = 'To get ours beside it, add the component with config={"prefix": "headsup_"}.'
            message = f"Another package owns the extension {prefix + name}. {advice}"
            warnings.warn(message, HeadsupWarning, stacklevel=2)
