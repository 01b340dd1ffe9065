"""What is done with the start of an input before all of it is parsed."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.plain import cut_text
from ..corpus.records import Lookahead, Record
from ..errors import HeadsupWarning, InputError
from ..pipeline.sentences import placed_sentences
from ..trees import Sentence
from ..trees.sentence import is_unspaced_script
from .inputs import Corpus, make_doc
from .loading import Pipeline

CUE_RECORDS, CUE_CHARS = 20_000, 2_000_000
_CHECKED_RECORDS, _CHECKED_CHARS = 200, 20_000
# Few words of Chinese, Japanese or Thai are longer.
_LONGEST_UNSPACED_WORD = 8


def prepare(pipeline: Pipeline, corpus: Corpus | Lookahead[Any]) -> None:
    """Count cues if the language has none, and warn of text that will parse badly."""
    nlp, parser = pipeline
    parser.count_cues(_first_docs(nlp, corpus, CUE_RECORDS, CUE_CHARS))
    parser.predict([])  # A missing ranking is an error now, before anything is written.
    docs = _first_docs(nlp, corpus, _CHECKED_RECORDS, _CHECKED_CHARS)
    sentences = [placed.sentence for doc in docs for placed in placed_sentences(doc)]
    if _looks_unsegmented(sentences):
        message = (
            f"The text looks unsegmented: the tokenizer for {nlp.lang!r} takes whole phrases for "
            "words. Give its language, as in --lang ja, or give tokens (--input-format tokens)."
        )
    elif parser.core().method.reads and (share := parser.encoder.unknown_share(sentences)) > 0.5:
        message = (
            f"{share:.0%} of the words are unknown to {parser.encoder.name}, so the trees will be "
            "poor. Give the text's language with --lang, or an --encoder that knows it."
        )
    else:
        return
    warnings.warn(message, HeadsupWarning, stacklevel=2)


def _first_docs(
    nlp: Language, corpus: Corpus | Lookahead[Any], records: int, size: int
) -> Iterator[Doc]:
    for item in corpus.head(records, size):
        if isinstance(item, Record):
            with suppress(InputError):  # It is reported when its turn comes.
                yield make_doc(nlp, replace(item, text=next(cut_text(item.text, size))))


def _looks_unsegmented(sentences: Sequence[Sentence]) -> bool:
    words = [word for sentence in sentences for word in sentence.words]
    phrases = (w for w in words if sum(map(is_unspaced_script, w)) > _LONGEST_UNSPACED_WORD)
    return 3 * sum(map(len, phrases)) > sum(map(len, words))
