"""Telling a program that its text is not in its pipeline's language."""

import warnings
from collections.abc import Sequence

from spacy.language import Language

from ...corpus.language import UNKNOWN, other_language, sample_of
from ...errors import HeadsupWarning
from ...trees import Sentence

_SAMPLED_SENTENCES = 30


def warn_of_language(nlp: Language, sentences: Sequence[Sentence]) -> bool:
    """Return whether there was cause to warn."""
    if nlp.lang is None or nlp.lang == UNKNOWN:
        return False
    step = max(len(sentences) // _SAMPLED_SENTENCES, 1)
    sample = sample_of([sentence.text for sentence in sentences[::step]])
    if code := other_language(sample, nlp.lang, nlp.Defaults.stop_words):
        message = (
            f"The pipeline's language is {nlp.lang!r}, but this text is in another, so its trees "
            f'will be poor. Use spacy.blank("{code}"), or --lang {code}.'
        )
        warnings.warn(message, HeadsupWarning, stacklevel=3)
    return code is not None
