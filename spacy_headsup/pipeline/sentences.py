"""From a Doc to the sentences that the parsers read."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span, Token

from ..trees import Sentence, is_word

_SENTENCE_ENDS = frozenset(Sentencizer.default_punct_chars)
_OPENERS = frozenset("「『（【〈《")


@dataclass(frozen=True)
class PlacedSentence:
    """A sentence, and the index in its Doc of each of its tokens."""

    sentence: Sentence
    positions: tuple[int, ...]


def _opens_what_follows(token: Token) -> bool:
    if token.text in _OPENERS:
        return True
    after_space = bool(token.nbor(-1).whitespace_) or token.nbor(-1).is_space
    ends_text = token.i + 1 == len(token.doc) or token.nbor(1).is_space
    return after_space and not (token.whitespace_ or ends_text or token.text[0] in _SENTENCE_ENDS)


def sentence_starts(doc: Doc) -> list[int]:
    """Return the Doc's own sentence starts or, if it has none, those that we would give it.

    Ours are the sentencizer's, but a blank line also ends a sentence, and an opening quote or
    bracket goes with the sentence that it opens.
    """
    if doc.has_annotation("SENT_START") or len(doc) < 2:
        return [sentence.start for sentence in doc.sents]
    starts = [0]
    has_text = after_stop = after_blank_line = False
    for token in doc:
        text = token.text
        if text.isspace():
            after_blank_line |= has_text and (text.count("\n") > 1 or "\u2029" in text)
            continue
        if after_blank_line or (after_stop and (is_word(text) or _opens_what_follows(token))):
            starts.append(token.i)
            after_stop = after_blank_line = False
        has_text = True
        after_stop |= text in _SENTENCE_ENDS
    return starts


def sentence_spans(doc: Doc) -> list[Span]:
    return [doc[start:end] for start, end in pairwise([*sentence_starts(doc), len(doc)])]


def set_sentence_starts(doc: Doc) -> None:
    """Give boundaries to a Doc that has none."""
    if not doc.has_annotation("SENT_START"):
        chosen = set(sentence_starts(doc))
        # One write for the whole Doc: setting a token at a time scans the Doc each time.
        marks: Any = doc.to_array("SENT_START").astype("int64")
        marks[:] = [1 if index in chosen else -1 for index in range(len(doc))]
        doc.from_array(["SENT_START"], marks.astype("uint64"))


def is_leaf(token: Token) -> bool:
    return not token.text.isspace()


def place_sentence(span: Span) -> PlacedSentence:
    """Read a span's leaves. White space of any kind becomes one space, so wrapping is harmless."""
    leaves = [token for token in span if is_leaf(token)]
    spaces = [bool(a.whitespace_) or b.i > a.i + 1 for a, b in pairwise(leaves)] + [False]
    return PlacedSentence(
        Sentence(tuple(token.text for token in leaves), tuple(spaces[: len(leaves)])),
        tuple(token.i for token in leaves),
    )


def placed_sentences(doc: Doc) -> list[PlacedSentence]:
    """Return the sentences that have a leaf. The Doc is not changed."""
    return [placed for placed in map(place_sentence, sentence_spans(doc)) if placed.positions]
