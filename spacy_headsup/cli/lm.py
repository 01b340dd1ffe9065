"""`headsup lm`: train language models, and score text and minimal pairs with them."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..corpus.plain import Lines
from ..corpus.reading import Reading
from ..errors import ConfigError
from ..runs import inputs
from ..runs.training import parse_shapes, read_sentences, read_shapes
from ..trees import Sentence, Tree
from . import options
from .grammar import Preset

app = typer.Typer(help="Train an LSTM, an RNNG or a URNNG, and score it.", no_args_is_help=True)

FolderArgument = Annotated[
    Path, typer.Argument(metavar="DIR", help="A folder that `headsup lm train` wrote.")
]
TextArgument = Annotated[str, typer.Argument(metavar="TEXT", help="Text, or a treebank's words.")]


class Kind(StrEnum):
    lstm = "lstm"
    rnng = "rnng"
    urnng = "urnng"


def _setting(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Overriding the preset")


@app.command()
def train(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="Raw text, or a treebank.")],
    output: Annotated[Path, typer.Option(help="The model's folder. A run in it is resumed.")],
    kind: Annotated[Kind, typer.Option(help="Only an rnng needs trees.")] = Kind.rnng,
    init: Annotated[Path | None, typer.Option(metavar="DIR", help="A model to fine-tune.")] = None,
    grammar: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take an rnng's trees from this PCFG.")
    ] = None,
    dev: Annotated[
        str | None, typer.Option(metavar="FILE", help="Chooses the epoch. Default: 5% of INPUT.")
    ] = None,
    preset: Annotated[Preset, typer.Option(help="Sizes for a CPU, or the paper's.")] = Preset.cpu,
    epochs: Annotated[int | None, _setting("Passes over the input.")] = None,
    size: Annotated[int | None, _setting("Width of embeddings and states.")] = None,
    layers: Annotated[int | None, _setting("Of the LSTM or stack LSTM.")] = None,
    inference_size: Annotated[int | None, _setting("Width of the inference network.")] = None,
    dropout: Annotated[float | None, _setting("On the LSTM's inputs and outputs.")] = None,
    vocabulary_size: Annotated[int | None, _setting("Most words to know.")] = None,
    max_words: Annotated[int | None, _setting("Skip longer sentences.")] = None,
    samples: Annotated[int | None, _setting("A urnng's trees for each sentence.")] = None,
    batch_size: Annotated[int | None, _setting("Sentences in a step.")] = None,
    learning_rate: Annotated[float | None, _setting("Adam's first rate.")] = None,
    seed: options.SeedOption = 0,
    restart: Annotated[bool, typer.Option("--restart", help="Discard the folder's run.")] = False,
    checkpoint_seconds: Annotated[float, typer.Option(min=0, help="Time between saves.")] = 60,
    as_json: options.JsonOption = False,
    pipeline: options.PipelineOption = None,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    method: options.MethodOption = None,
    int8: options.Int8Option = False,
    input_format: inputs.FormatOption = None,
    lines: inputs.LinesOption = Lines.auto,
    field: inputs.FieldOption = "text",
    encoding: options.EncodingOption = None,
) -> None:
    """Train a language model. An RNNG takes a treebank's binarised trees, or parses raw text."""
    import torch

    from .. import language_models
    from ..language_models.fitting import check_init
    from ..modelling.training import CHECKPOINT_NAME

    torch.set_flush_denormal(True)
    shape = {
        "size": size,
        "layers": layers,
        "inference_size": inference_size,
        "dropout": dropout,
        "vocabulary_size": vocabulary_size,
    }
    recipe = language_models.preset(preset, kind.value, fine_tuning=init is not None).changed(
        **shape,
        epochs=epochs,
        max_words=max_words,
        samples=samples,
        batch_size=batch_size,
        learning_rate=learning_rate,
        seed=seed,
    )
    _check_folders(source, output, init)
    start = None
    if init is not None:
        if given := [name.replace("_", "-") for name, own in shape.items() if own is not None]:
            raise ConfigError(f"The model of --init has its own --{given[0]}. Leave that out.")
        check_init(start := language_models.LanguageModel.load(init), kind.value)
    reading = Reading(input_format, lines, field, encoding)
    parser = {"encoder": encoder, "method": method, "int8": int8}
    held_out = read_sentences(inputs.Corpus(dev, reading), pipeline, lang) if dev else None
    corpus = _examples(inputs.Corpus(source, reading), kind, grammar, pipeline, lang, parser)
    if restart:
        (output / CHECKPOINT_NAME).unlink(missing_ok=True)
    fitted = language_models.fit(
        corpus,
        recipe,
        init=start,
        dev=held_out,
        verbose=True,
        checkpoint_dir=output,
        checkpoint_seconds=checkpoint_seconds,
    )
    fitted.save(output)
    summary = "Saved to {}: epoch {best_epoch}, dev perplexity {dev_perplexity:.1f}."
    print(json.dumps(fitted.record) if as_json else summary.format(output, **fitted.record))


def _check_folders(source: str, output: Path, init: Path | None) -> None:
    from ..grammars.grammar import GRAMMAR_FILE

    inputs.check_apart(source, output)
    if output.is_file():
        raise ConfigError(f"--output names a folder, and {output} is a file.")
    if init is not None and init.resolve() == output.resolve():
        raise ConfigError("Fine-tuning keeps the model of --init. Give another --output.")
    if (output / GRAMMAR_FILE).exists():
        raise ConfigError(f"{output} holds a grammar. Give the model a folder of its own.")


def _examples(
    corpus: inputs.Corpus,
    kind: Kind,
    grammar: Path | None,
    pipeline: str | None,
    lang: str | None,
    parser: dict[str, Any],
) -> list[Sentence] | list[Tree]:
    from .. import grammars

    names_parser = any(parser.values())
    if kind is not Kind.rnng:
        if names_parser or grammar:
            raise ConfigError(
                f"--kind {kind} reads no trees, so it needs no parser or grammar. "
                "Train an rnng on them, and fine-tune that with --init."
            )
        return read_sentences(corpus, pipeline, lang)
    if grammar is not None:
        if names_parser:
            raise ConfigError("Take the trees from --grammar or from a parser, not from both.")
        pcfg = grammars.Grammar.load(grammar)
        return grammars.parse(pcfg, read_sentences(corpus, pipeline, lang), verbose=True)
    if corpus.is_treebank and not (pipeline or names_parser):
        return read_shapes(corpus)
    loaded = options.load_pipeline(pipeline, lang, tokenised=corpus.is_tokenised, **parser)
    return parse_shapes(corpus, *loaded)


@app.command()
def evaluate(
    folder: FolderArgument,
    source: TextArgument,
    pairs: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Minimal pairs: a TSV, or a folder of them.")
    ] = None,
    max_pairs: Annotated[int, typer.Option(min=0, help="For each construction. 0: all.")] = 100,
    samples: Annotated[int, typer.Option(help="Trees drawn for each sentence.")] = 50,
    temperature: Annotated[float, typer.Option(help="Flattens the trees' distribution.")] = 2.0,
    seed: options.SeedOption = 0,
    as_json: options.JsonOption = False,
    lang: options.LangOption = None,
    input_format: inputs.FormatOption = None,
    field: inputs.FieldOption = "text",
    lines: inputs.LinesOption = Lines.auto,
    encoding: options.EncodingOption = None,
) -> None:
    """Print a model's perplexity on a text, and its accuracy on minimal pairs."""
    from ..language_models import LanguageModel, Sampling, choose_pairs, read_pairs, score_pairs
    from ..render.lm_report import perplexity_figures, report_text

    model, sampling = LanguageModel.load(folder), Sampling(samples, temperature, seed)
    chosen = None
    if pairs is not None:
        tokenizer = options.blank_pipeline(lang or "en", tokenised=True).tokenizer
        found = read_pairs(pairs, lambda text: (token.text for token in tokenizer(text)), encoding)
        chosen = choose_pairs(found, model.vocabulary, max_pairs, seed)
    corpus = inputs.Corpus(source, Reading(input_format, lines, field, encoding))
    figures = perplexity_figures(model, read_sentences(corpus, None, lang), sampling)
    if chosen is not None:
        figures["pairs"] = score_pairs(model, chosen, sampling, verbose=True)
    print(json.dumps(figures) if as_json else report_text(figures))


@app.command()
def surprisal(
    folder: FolderArgument,
    source: TextArgument,
    beam: Annotated[int, typer.Option(min=1, help="Analyses kept after each word.")] = 32,
    lang: options.LangOption = None,
    lines: inputs.LinesOption = Lines.auto,
    input_format: inputs.FormatOption = None,
    field: inputs.FieldOption = "text",
    encoding: options.EncodingOption = None,
) -> None:
    """Print each word's surprisal in nats, as a TSV."""
    from ..language_models import LanguageModel
    from ..render.lm_report import print_surprisals

    model = LanguageModel.load(folder)
    corpus = inputs.Corpus(source, Reading(input_format, lines, field, encoding))
    print_surprisals(model, read_sentences(corpus, None, lang), beam)
