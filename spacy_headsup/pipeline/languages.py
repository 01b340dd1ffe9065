"""Blank pipelines for the languages that we serve and spaCy lacks. pyproject.toml names them."""

import json
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

import catalogue
from spacy.lang import ko as spacy_korean
from spacy.language import Language
from thinc.api import Config

from ..languages.codes import SERVED, UNKNOWN

PLAIN_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
# By default, spaCy takes each Chinese character for a word. It cuts Korean with MeCab, which is
# hard to install, and our models have learnt from words as spaces part them.
CONFIGS: dict[str, Any] = {
    "zh": {"nlp": {"tokenizer": {"segmenter": "jieba"}}},
    "ko": PLAIN_TOKENIZER,
}


class Belarusian(Language):
    lang = "be"


class Galician(Language):
    lang = "gl"


class Georgian(Language):
    lang = "ka"


class Kazakh(Language):
    lang = "kk"


class Korean(spacy_korean.Korean):
    """It stands in for spaCy's, which cannot be made without MeCab."""

    class Defaults(spacy_korean.KoreanDefaults):
        config = Config(PLAIN_TOKENIZER)


class Welsh(Language):
    lang = "cy"


ADDED = {kind.lang: kind for kind in (Belarusian, Galician, Georgian, Kazakh, Korean, Welsh)}


def __getattr__(code: str) -> type[Language]:
    """The entry points. spaCy asks them first, so each gives way to any other class of its code."""
    if code not in ADDED:
        raise AttributeError(f"module {__name__!r} has no attribute {code!r}")
    if catalogue.check_exists("spacy", "languages", code):
        return catalogue.REGISTRY["spacy", "languages", code]
    for point in entry_points(group="spacy_languages", name=code):
        if point.module != __name__:
            return point.load()
    if find_spec("natto" if code == "ko" else f"spacy.lang.{code}"):
        module = import_module(f"spacy.lang.{code}")
        return getattr(module, module.__all__[0])
    return ADDED[code]


def blank_call(code: str) -> str:
    """Return Python that makes a pipeline for the language."""
    code = code if code in SERVED or find_spec(f"spacy.lang.{code}") else UNKNOWN
    config = f", config={json.dumps(CONFIGS[code])}" if code in CONFIGS else ""
    return f'spacy.blank("{code}"{config})'
