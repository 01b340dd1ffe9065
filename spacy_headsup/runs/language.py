"""The language that a command works in: the one given, or else the one that its input is in."""

import sys
from collections.abc import Collection
from dataclasses import replace

from spacy.lang.en.stop_words import STOP_WORDS

from ..corpus.language import UNKNOWN, other_language, sample_of
from ..trees import Treebank
from .options import ParserOptions

_SAMPLED_TREES = 100


def unless_english(texts: Collection[str]) -> str | None:
    return other_language(sample_of(texts), "en", STOP_WORDS)


def for_texts(options: ParserOptions, texts: Collection[str]) -> ParserOptions:
    if options.names_a_language or (code := unless_english(texts)) is None:
        return options
    what = "another language than English" if code == UNKNOWN else f"the language {code!r}"
    print(f"The text is in {what}, so --lang {code} is used.", file=sys.stderr)
    return replace(options, lang=code)


def for_treebank(options: ParserOptions, treebank: Treebank) -> ParserOptions:
    """Take the dialect's language. Penn's labels, and unknown ones, serve many languages."""
    dialect = treebank.dialect
    if dialect.name in ("generic", "penn"):
        step = max(len(treebank.trees) // _SAMPLED_TREES, 1)
        return for_texts(options, [own.sentence.text for own in treebank.trees[::step]])
    return options if options.names_a_language else replace(options, lang=dialect.language)
