"""The language that a command works in: the one given, or else those that its input is in."""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from ..corpus.records import Item, Record, characters, in_groups
from ..languages.codes import ENGLISH, UNKNOWN
from ..languages.files import FileLanguages
from ..languages.telling import Evidence, language_of
from ..trees import Treebank
from .options import ParserOptions

_SAMPLED_TREES = 100
_RECORDS_AT_ONCE, _CHARS_AT_ONCE = 100, 200_000


def with_languages(items: Iterable[Item]) -> Iterator[Item]:
    """Give each record its language, unless our stored output has said it."""
    so_far = Counter({ENGLISH: 0})
    for _, of_file in groupby(items, key=lambda item: item.file):
        file = FileLanguages(otherwise=so_far.most_common(1)[0][0])
        groups = in_groups(of_file, characters, _RECORDS_AT_ONCE, _CHARS_AT_ONCE)
        for number, group in enumerate(groups):
            untold = [item for item in group if isinstance(item, Record) and not item.language]
            # A treebank has one language, which its first trees tell.
            texts = ["" if number and record.written else record.text for record in untold]
            codes = iter(file.of(texts, [r.is_heading or bool(r.written) for r in untold]))
            for item in group:
                if isinstance(item, Record):
                    code = item.language or next(codes)
                    so_far[code] += len(item.text)
                    item = replace(item, language=code)
                yield item


def announce(code: str, what: str = "The text") -> None:
    if code != ENGLISH:
        which = "another language than English" if code == UNKNOWN else f"the language {code!r}"
        print(f"{what} is in {which}, so --lang {code} is used for it.", file=sys.stderr)


def in_language(options: ParserOptions, code: str) -> ParserOptions:
    return options if code == ENGLISH else replace(options, lang=code)


def for_texts(options: ParserOptions, texts: Collection[str]) -> ParserOptions:
    if options.names_a_language:
        return options
    announce(code := language_of(list(map(Evidence, texts))) or ENGLISH)
    return in_language(options, code)


def for_treebank(options: ParserOptions, treebank: Treebank) -> ParserOptions:
    """Take the dialect's language. Penn's labels, and unknown ones, serve many languages."""
    dialect = treebank.dialect
    if dialect.name in ("generic", "penn") or not dialect.language:
        step = max(len(treebank.trees) // _SAMPLED_TREES, 1)
        return for_texts(options, [gold.sentence.text for gold in treebank.trees[::step]])
    return options if options.names_a_language else replace(options, lang=dialect.language)
