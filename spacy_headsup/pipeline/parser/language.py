"""Telling a program that its text is not in its pipeline's language."""

import warnings
from collections.abc import Sequence

from spacy.language import Language

from ...errors import HeadsupWarning
from ...languages.codes import UNKNOWN
from ...languages.telling import language_outside, other_language
from ...models.shipped import no_small_model
from ...parsing.parser import Parser
from ...trees import Sentence
from ..languages import blank_call

_SAMPLED_SENTENCES = 30


def _sample(sentences: Sequence[Sentence]) -> list[str]:
    step = max(len(sentences) // _SAMPLED_SENTENCES, 1)
    return [sentence.text for sentence in sentences[::step]]


def check_served(parser: Parser, sentences: Sequence[Sentence]) -> None:
    """Where a pipeline names no language, its text must be in one that the model has."""
    served = parser.method.languages if parser.language == UNKNOWN else ()
    if served and (code := language_outside(_sample(sentences), served)):
        raise no_small_model(code)


def warn_of_language(nlp: Language, sentences: Sequence[Sentence]) -> bool:
    """Return whether there was cause to warn."""
    if nlp.lang is None or nlp.lang == UNKNOWN:
        return False
    if code := other_language(_sample(sentences), nlp.lang, nlp.Defaults.stop_words):
        message = (
            f"The pipeline's language is {nlp.lang!r}, but this text is in another, so its trees "
            f"will be poor. Use {blank_call(code)}, or --lang {code}."
        )
        warnings.warn(message, HeadsupWarning, stacklevel=3)
    return code is not None
