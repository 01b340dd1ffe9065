"""The pipeline that a parser's options describe."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.records import in_groups
from ..errors import ConfigError, HeadsupError, HeadsupWarning, InputError
from ..io.formats import check_files
from ..io.reading import PathLike
from ..parsing.small.method import Small
from ..pipeline.codec import PlacedTree
from ..pipeline.gold import sentence_doc
from ..pipeline.languages import CONFIGS, PLAIN_TOKENIZER
from ..pipeline.parser.factory import PARSER_FACTORY
from ..progress import progress_bar
from ..trees import Sentence, Tree
from .options import ParserOptions

if TYPE_CHECKING:
    from ..encoders.encoder import Encoder
    from ..pipeline.parser.component import HeadsupParser

_BATCH_TOKENS = 20_000
_SEGMENTERS = {
    "ja": "pip install 'spacy[ja]'",
    "th": "pip install 'spacy[th]'",
    "vi": "pip install pyvi",
    "zh": "pip install jieba",
}


class NoSegmenterError(ConfigError):
    """A language's text cannot be cut into words until a package is installed."""


class Pipeline(NamedTuple):
    nlp: Language
    parser: "HeadsupParser"

    def parsed(
        self, docs: Iterable[Doc], batch_size: int = 1000
    ) -> Iterator[tuple[Doc, list[PlacedTree]]]:
        for batch in in_groups(docs, len, batch_size, _BATCH_TOKENS):
            yield from self.parser.parsed(self.nlp, batch)

    def docs(self, sentences: Iterable[Sentence]) -> Iterator[Doc]:
        return (sentence_doc(self.nlp.vocab, sentence) for sentence in sentences)

    def trees(self, sentences: Sequence[Sentence], batch_size: int = 1000) -> list[Tree]:
        found = (trees[0].tree for _, trees in self.parsed(self.docs(sentences), batch_size))
        return list(progress_bar(found, description="Parsing", total=len(sentences)))


def load_pipeline(
    options: ParserOptions,
    *,
    tokenised: bool = False,
    encoders: "dict[str, Encoder] | None" = None,
) -> Pipeline:
    """Return a pipeline and its parser. Text that is already `tokenised` needs no segmenter.

    Parsers that are given the same `encoders` load each one once.
    """
    keys = "encoder", "method", "min_confidence", "int8", "labels", "direction", "keep_tags"
    given = {key: getattr(options, key) for key in (*keys, "function_tags")}
    given["k"] = int(options.k) if options.k and str(options.k).isdecimal() else options.k
    config = {key: value for key, value in given.items() if value is not None}
    if options.gpu and not spacy.prefer_gpu():
        advice = "It needs CUDA and CuPy: pip install 'spacy[cuda12x]'."
        raise ConfigError(f"spaCy finds no GPU. {advice}")
    if options.pipeline is None:
        nlp = blank_pipeline(options.lang or "en", tokenised=tokenised)
    else:
        nlp = _saved_pipeline(options.pipeline)
        if options.lang not in (None, nlp.lang):
            raise ConfigError(f"This pipeline's language is {nlp.lang!r}. Leave out --lang.")
    names = [n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory == PARSER_FACTORY]
    if names and options.encoder is not None:
        raise ConfigError("This pipeline's parser has its own encoder. Leave out --encoder.")
    if not names and _leaves_the_method_open(options) and is_light_install():
        config["method"] = _light_method()
    parser: Any = nlp.get_pipe(names[-1]) if names else nlp.add_pipe(PARSER_FACTORY)
    if encoders is not None:
        parser.share_encoders(encoders)
    parser.configure(**config)
    if options.function_tags and options.labels is None and not parser.learned.from_users_trees:
        parser.configure(labels=True)
    parser.doubts_language = options.lang is None
    if options.ranking is not None:
        parser.ranking = options.ranking
    return Pipeline(nlp, parser)


def is_light_install() -> bool:
    return find_spec("torch") is None


def _leaves_the_method_open(options: ParserOptions) -> bool:
    """Each of these is for a method with an encoder, and its user is told what to install."""
    of_encoders = options.encoder, options.k, options.ranking, options.int8, options.direction
    return not (options.method or options.gpu or any(of_encoders))


@cache  # A run with many languages says it once.
def _light_method() -> str:
    print(
        f"This is the light install, so the method {Small.name} is used. "
        "`pip install .` adds the others.",
        file=sys.stderr,
    )
    return Small.name


def blank_pipeline(lang: str, *, tokenised: bool = False) -> Language:
    try:
        language = spacy.util.get_lang_class(lang)
    except ImportError:
        message = f"spaCy has no rules for {lang!r}, so its multilingual tokenizer (xx) is used."
        if not tokenised:
            warnings.warn(message, HeadsupWarning, stacklevel=2)
        return spacy.blank("xx")
    try:
        return language.from_config(CONFIGS.get(language.lang or "", {}))
    except (ImportError, RuntimeError) as error:
        if tokenised:
            return language.from_config(PLAIN_TOKENIZER)
        advice = _SEGMENTERS.get(language.lang or "", str(error))
        raise NoSegmenterError(f"The language {lang!r} needs a word segmenter: {advice}") from error


def _saved_pipeline(name: PathLike) -> Language:
    try:
        return spacy.load(str(name))
    except (HeadsupError, MemoryError):
        raise
    # spaCy's readers raise many kinds of error, name no file, and exit on a bad config.
    except (Exception, SystemExit) as error:
        if Path(name, "config.cfg").exists():
            packed = dict.fromkeys(
                ["tokenizer", "model", "lookups.bin", "key2row"], srsly.read_msgpack
            )
            check_files(Path(name), {"config.cfg": _read_config, **packed})
            problem = f"the pipeline cannot be loaded ({' '.join(str(error).split())[:300]})."
        else:
            problem = "not a spaCy pipeline. Give a folder that `headsup fit` or nlp.to_disk wrote."
        raise InputError(name, problem) from error


def _read_config(file: Path) -> None:
    config = spacy.util.load_config(file)
    # spaCy writes this section last, so a file without it was cut short.
    if "tokenizer" not in config.get("initialize", {}):
        raise ValueError("its last sections are missing")
