"""From text to a Doc, and from a Doc to the sentences that the parsers read."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ..corpus.plain import cut_text
from ..errors import ConfigError, HeadsupWarning
from ..trees import Sentence
from ..trees.tree import span_within
from .boundaries import find_starts
from .languages import blank_call
from .tokens import mend_tokens, token_columns

# Tokenizers refuse long text: spaCy's at a million characters, and Sudachi at 49,149 bytes.
_TOKENISED_AT_ONCE = 12_000
_TOKENIZER_ATTRIBUTES = ["ORTH", "NORM", "LEMMA", "TAG", "POS", "MORPH"]
# spaCy takes marks off a word one at a time, and reads the rest of the word again each time.
_MARKS_AT_ONCE = 200
_LONG_RUN, _MARK = re.compile(rf"(?<!\S)\S{{{_MARKS_AT_ONCE},}}"), re.compile(r"[\W_]")


@dataclass(frozen=True)
class PlacedSentence:
    """A sentence, and the index in its Doc of each of its tokens."""

    sentence: Sentence
    positions: tuple[int, ...]


def tokenise(nlp: Language, text: str) -> Doc:
    """Return `nlp.make_doc(text)`, mended, and in pieces where that would refuse or stall."""
    runs = (_MARK.finditer(text, *run.span()) for run in _LONG_RUN.finditer(text))
    cuts = (
        mark.start() for run in runs for mark in islice(run, _MARKS_AT_ONCE, None, _MARKS_AT_ONCE)
    )
    edges = [0, *cuts, len(text)]
    pieces = (p for a, b in pairwise(edges) for p in cut_text(text[a:b], _TOKENISED_AT_ONCE))
    docs = list(map(nlp.make_doc, pieces))
    for doc in docs:
        mend_tokens(nlp, doc)
    if len(docs) == 1:
        return docs[0]
    return Doc.from_docs(docs, ensure_whitespace=False, attrs=list(_TOKENIZER_ATTRIBUTES))


def warn_of_characters(nlp: Language, sentences: Iterable[Sentence]) -> None:
    """A blank Chinese pipeline's tokens are characters, unless jieba could join them."""
    if getattr(nlp.tokenizer, "segmenter", None) != "char":
        return
    if {len(word) for sentence in sentences for word in sentence.words} == {1}:
        message = (
            "This pipeline's tokens are characters, not words, so the trees will be poor. Run "
            "`pip install jieba`. If another component comes first, also make the pipeline with "
            f"{blank_call('zh')}."
        )
        warnings.warn(message, HeadsupWarning, stacklevel=2)


def _starts(doc: Doc, texts: Sequence[str], spaces: Sequence[object]) -> list[int]:
    """Return the Doc's own sentence starts or, if it has none, those that we would give it."""
    if doc.has_annotation(SENT_START) or len(doc) < 2:
        return [sentence.start for sentence in doc.sents]
    return find_starts(doc, texts, spaces)


def sentence_spans(doc: Doc) -> list[Span]:
    return [doc[a:b] for a, b in pairwise([*_starts(doc, *token_columns(doc)), len(doc)])]


def set_sentence_starts(doc: Doc, starts: Sequence[int]) -> None:
    # One write for the whole Doc: setting a token at a time scans the Doc each time.
    marks: Any = np.full(len(doc), -1)
    marks[starts] = 1
    doc.from_array([SENT_START], marks.view("uint64"))


def give_boundaries(doc: Doc, firsts: Sequence[int]) -> None:
    """Give a Doc with no boundaries those of its placed sentences, from each one's first leaf."""
    if len(doc) and not doc.has_annotation(SENT_START):
        set_sentence_starts(doc, [0, *firsts[1:]])


def is_leaf(token: Token) -> bool:
    return not token.text.isspace()


def place_sentence(span: Span) -> PlacedSentence:
    """Read a span's leaves. White space of any kind becomes one space, so wrapping is harmless."""
    return _placed(span.start, [token.text for token in span], [t.whitespace_ for t in span])


def _placed(start: int, texts: Sequence[str], spaces: Sequence[object]) -> PlacedSentence:
    if texts and not any(map(str.isspace, texts)):
        sentence = Sentence(tuple(texts), (*map(bool, spaces[:-1]), False))
        return PlacedSentence(sentence, tuple(range(start, start + len(texts))))
    leaves = [at for at, text in enumerate(texts) if not text.isspace()]
    gaps = [bool(spaces[a]) or b > a + 1 for a, b in pairwise(leaves)] + [False]
    return PlacedSentence(
        Sentence(tuple([texts[at] for at in leaves]), tuple(gaps[: len(leaves)])),
        tuple([start + at for at in leaves]),
    )


def placed_sentences(doc: Doc) -> list[PlacedSentence]:
    """Return the sentences that have a leaf. The Doc is not changed."""
    texts, spaces = token_columns(doc)
    edges = pairwise([*_starts(doc, texts, spaces), len(doc)])
    every = (_placed(start, texts[start:end], spaces[start:end]) for start, end in edges)
    return [placed for placed in every if placed.positions]


def whole_spans(
    doc: Doc, sentences: Sequence[PlacedSentence], names: Iterable[str]
) -> list[list[tuple[int, int]]]:
    """Return each sentence's part of the Doc's spans of these names, over its leaves."""
    whole: list[list[tuple[int, int]]] = [[] for _ in sentences]
    spans = [span for name in names for span in _named_spans(doc, name)]
    owner = {
        at: n for n, placed in enumerate(sentences if spans else ()) for at in placed.positions
    }
    for span in spans:
        for number in {owner[token.i] for token in span if token.i in owner}:
            whole[number].append(span_within(sentences[number].positions, (span.start, span.end)))
    return whole


def _named_spans(doc: Doc, name: str) -> Iterable[Span]:
    if name == "noun_chunks" and not (doc.has_annotation("DEP") or len(doc) == 0):
        raise ConfigError('keep_whole has "noun_chunks", which needs a dependency parser first.')
    return getattr(doc, name) if name in ("ents", "noun_chunks") else doc.spans.get(name, ())
