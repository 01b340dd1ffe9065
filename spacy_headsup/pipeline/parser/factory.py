"""Registration with spaCy. Every spaCy process imports this, so it loads nothing heavy."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import catalogue
from spacy.language import Language
from spacy.util import registry

from ..codec import DEFAULT_KEY
from ..extensions.constituents import register_on_import
from ..gold import SCORE_KEYS, read_examples, score_examples

PARSER_FACTORY = "headsup_parser"

register_on_import()


@Language.factory(
    PARSER_FACTORY,
    assigns=[
        "doc.spans",
        "token.is_sent_start",
        "doc.sents",
        "token.tag",
        "token.pos",
        "token.head",
        "token.dep",
    ],
    default_config={
        "encoder": None,
        "upstream": None,
        "keep_attention": False,
        "method": "auto",
        "k": "dynamic",
        "spans_key": DEFAULT_KEY,
        "prefix": "",
        "max_sentences": 2000,
        "rerank": False,
        "min_confidence": 0.0,
        "keep_whole": [],
        "int8": False,
        "labels": False,
        "direction": "auto",
        "keep_tags": False,
        "function_tags": False,
        "dependencies": True,
        "scorer": {"@scorers": "spacy-headsup.parser_scorer.v1"},
    },
    # Training does not change the parser, so its score must not choose the best checkpoint.
    default_score_weights={**dict.fromkeys(SCORE_KEYS), SCORE_KEYS[0]: 0.0},
)
def make_parser(
    nlp: Language,
    name: str,
    encoder: str | None,
    upstream: str | None,
    keep_attention: bool,
    method: str,
    k: int | str,
    spans_key: str,
    prefix: str,
    max_sentences: int,
    rerank: bool,
    min_confidence: float,
    keep_whole: list[str] | str,
    int8: bool,
    labels: bool,
    direction: str,
    keep_tags: bool,
    function_tags: bool,
    dependencies: bool,
    scorer: Callable[..., dict[str, Any]] | None,
) -> Any:
    from .component import HeadsupParser
    from .settings import Settings

    settings = Settings(
        encoder=encoder,
        upstream=upstream,
        keep_attention=keep_attention,
        method=method,
        k=k,
        spans_key=spans_key,
        prefix=prefix,
        max_sentences=max_sentences,
        rerank=rerank,
        min_confidence=min_confidence,
        keep_whole=(keep_whole,) if isinstance(keep_whole, str) else tuple(keep_whole),
        int8=int8,
        labels=labels,
        direction=direction,
        keep_tags=keep_tags,
        function_tags=function_tags,
        dependencies=dependencies,
    )
    return HeadsupParser(nlp, name, settings, scorer)


@registry.scorers("spacy-headsup.parser_scorer.v1")
def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_examples


@registry.readers("spacy-headsup.treebank.v1")
def make_treebank_reader(
    path: str | Path | None, dialect: str | None = None, max_words: int | None = None
) -> Callable[..., Any]:
    return partial(read_examples, None if path is None else str(path), dialect, max_words)


# spacy-transformers makes this registry, but importing it costs seconds.
@catalogue.Registry(("spacy", "span_getters"), entry_points=True).register(
    "spacy-headsup.sentences.v1"
)
def make_span_getter() -> Callable[..., Any]:
    from .span_getter import whole_sentences

    return whole_sentences
