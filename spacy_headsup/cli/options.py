"""The options that several commands share, and the pipeline that they describe."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import spacy
import typer
from spacy.language import Language

from ..errors import ConfigError, HeadsupWarning, InputError
from ..pipeline.factory import PARSER_FACTORY

if TYPE_CHECKING:
    from ..pipeline.parser import HeadsupParser


def _parser_option(help: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Parser", show_default=False, **options)


PipelineOption = Annotated[
    str | None, _parser_option("A saved or installed spaCy pipeline.", metavar="DIR")
]
LangOption = Annotated[str | None, _parser_option("The text's language code. Default: en.")]
EncoderOption = Annotated[
    str | None,
    _parser_option("A Hugging Face name or folder. Default: RoBERTa-base for English, else XLM-R."),
]
MethodOption = Annotated[str | None, _parser_option("heads, cued (the default) or refined.")]
KOption = Annotated[
    str | None, _parser_option("Heads to use: dynamic (the default), all, or a number.", "--k")
]
RankingOption = Annotated[Path | None, _parser_option("A file that `headsup rank` wrote.")]
MinConfidenceOption = Annotated[float | None, _parser_option("Drop nodes below this, from 0 to 1.")]
Int8Option = Annotated[bool, _parser_option("Run the encoder in 8 bits, on the CPU.", "--int8")]
GpuOption = Annotated[bool, _parser_option("Run the encoder on the GPU.", "--gpu")]
EncodingOption = Annotated[
    str | None, typer.Option(help="The input's encoding, if it is not UTF-8 or UTF-16.")
]
DialectOption = Annotated[
    str | None,
    typer.Option(
        help="penn, sequoia, keyaki, icon, icepahc, spmrl, ctb or generic. Default: detect."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
SeedOption = Annotated[int, typer.Option(help="Seeds every random choice.")]

_SEGMENTERS = {
    "ja": "pip install 'spacy[ja]'",
    "ko": "pip install 'spacy[ko]', and MeCab with its Korean dictionary",
    "th": "pip install 'spacy[th]'",
    "vi": "pip install pyvi",
}


def blank_pipeline(lang: str, *, tokenised: bool = False) -> Language:
    """Return a blank pipeline. Text that is already `tokenised` needs no segmenter."""
    try:
        language = spacy.util.get_lang_class(lang.lower())
    except ImportError:
        message = f"spaCy has no rules for {lang!r}, so its multilingual tokenizer (xx) is used."
        warnings.warn(message, HeadsupWarning, stacklevel=2)
        return spacy.blank("xx")
    try:
        return language.from_config()
    except (ImportError, RuntimeError) as error:
        if tokenised:
            plain = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
            return language.from_config(plain)
        advice = _SEGMENTERS.get(language.lang or "", str(error))
        raise ConfigError(f"The language {lang!r} needs a word segmenter: {advice}") from error


def load_pipeline(
    pipeline: str | None = None,
    lang: str | None = None,
    *,
    ranking: Path | None = None,
    gpu: bool = False,
    tokenised: bool = False,
    **settings: Any,
) -> tuple[Language, "HeadsupParser"]:
    """Return a pipeline and its parser. Settings that are None or False are left as they are."""
    config = {key: value for key, value in settings.items() if value not in (None, False)}
    if str(config.get("k", "")).isdecimal():
        config["k"] = int(config["k"])
    if gpu and not spacy.prefer_gpu():
        raise ConfigError(
            "spaCy finds no GPU. It needs CUDA and CuPy: pip install 'spacy[cuda12x]'."
        )
    if pipeline is None:
        nlp = blank_pipeline(lang or "en", tokenised=tokenised)
    elif lang is not None:
        raise ConfigError("A saved pipeline has its own language. Leave out --lang.")
    else:
        nlp = _saved_pipeline(pipeline)
    names = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == PARSER_FACTORY]
    parser: Any = nlp.get_pipe(names[-1]) if names else nlp.add_pipe(PARSER_FACTORY, config=config)
    if names and config:
        if "encoder" in config:
            raise ConfigError("This pipeline's parser has its own encoder. Leave out --encoder.")
        parser.configure(**config)
    if ranking is not None:
        parser.ranking = ranking
    return nlp, parser


def _saved_pipeline(name: str) -> Language:
    try:
        return spacy.load(name)
    except OSError as error:
        problem = "not a spaCy pipeline. Give a folder that `headsup fit` or nlp.to_disk wrote."
        raise InputError(name, problem) from error
