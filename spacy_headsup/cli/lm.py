"""`headsup lm`: train language models, and score text and minimal pairs with them."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..encoders.any_gpu import take_any_gpu
from ..errors import ConfigError
from ..io.locks import claimed
from ..runs import ParserOptions, Reading
from . import options
from .options import Preset, option, setting

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="A folder that `headsup lm train` wrote.")
]
Text = Annotated[str, typer.Argument(metavar="TEXT", help="Text, or a treebank's words.")]


@dataclass
class Learning:
    epochs: Annotated[int | None, setting("Passes over the input.")] = None
    max_words: Annotated[int | None, setting("Skip longer sentences.")] = None
    samples: Annotated[int | None, setting("A urnng's trees for each sentence.")] = None
    batch_size: Annotated[int | None, setting("Sentences in a step.")] = None
    learning_rate: Annotated[float | None, setting("Adam's first rate.")] = None


@dataclass
class Shape:
    size: Annotated[int | None, setting("Width of embeddings and states.")] = None
    layers: Annotated[int | None, setting("Of the LSTM or stack LSTM.")] = None
    inference_size: Annotated[int | None, setting("Width of the inference network.")] = None
    dropout: Annotated[float | None, setting("On the LSTM's inputs and outputs.")] = None
    vocabulary_size: Annotated[int | None, setting("Most words to know.")] = None
    suffixes: Annotated[
        int | None, setting("Read words as stems, with so many suffixes. 0: whole.")
    ] = None


def train(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="Raw text, or a treebank.")],
    *,
    output: Annotated[Path, option("The model's folder. A run in it is resumed.")],
    kind: Annotated[Literal["lstm", "rnng", "urnng"], option("Only an rnng needs trees.")] = "rnng",
    init: Annotated[Path | None, option("A model to fine-tune.", metavar="DIR")] = None,
    grammar: Annotated[
        Path | None, option("Take an rnng's trees from this PCFG.", metavar="DIR")
    ] = None,
    dev: options.Dev = None,
    preset: Annotated[Preset, option("Sizes for a CPU, or the paper's.")] = "cpu",
    learning: Learning,
    shape: Shape,
    seed: options.Seed = 0,
    restart: options.Restart = False,
    checkpoint_seconds: options.CheckpointSeconds = 60,
    as_json: options.Json = False,
    parser: Annotated[ParserOptions, "pipeline lang encoder method labels direction int8"],
    reading: Reading,
) -> None:
    """Train a language model. An RNNG takes a treebank's binarised trees, or parses raw text."""
    from .. import language_models
    from ..processing.training import Training
    from ..runs.lm import train_language_model

    given = [name.replace("_", "-") for name, value in asdict(shape).items() if value is not None]
    if init and given:
        raise ConfigError(f"The model of --init has its own --{given[0]}. Leave that out.")
    usual = language_models.preset(preset, kind, fine_tuning=init is not None)
    recipe = usual.changed(seed=seed, **asdict(learning), **asdict(shape))
    training = Training(source, output, dev, restart, checkpoint_seconds, reading, parser)
    with claimed(output):
        trained = train_language_model(training, recipe, init, grammar)
    print(json.dumps(trained.record) if as_json else f"Saved to {output}: {trained}.")


def evaluate(
    folder: Folder,
    source: Text,
    *,
    pairs: Annotated[
        Path | None,
        option("Minimal pairs: a TSV, BLiMP's JSONL, or a folder.", metavar="PATH"),
    ] = None,
    max_pairs: Annotated[int, option("For each construction. 0: all.", min=0)] = 100,
    samples: Annotated[int, option("Trees drawn for each sentence.")] = 50,
    temperature: Annotated[float, option("Flattens the trees' distribution.")] = 2.0,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    language: Annotated[ParserOptions, "lang"],
    reading: Reading,
) -> None:
    """Print a model's perplexity on a text, and its accuracy on minimal pairs."""
    from ..language_models import LanguageModel, Sampling, choose_pairs, read_pairs, score_pairs
    from ..processing.inputs import Corpus
    from ..processing.loading import blank_pipeline
    from ..render.lm_report import perplexity_figures, report_text

    model, sampling = LanguageModel.load(folder), Sampling(samples, temperature, seed)
    corpus, chosen = Corpus(source, reading), None
    language = corpus.with_language(language)
    if pairs is not None:
        tokenizer = blank_pipeline(language.lang or "en", tokenised=True).tokenizer
        found = read_pairs(pairs, lambda text: (t.text for t in tokenizer(text)), reading.encoding)
        chosen = choose_pairs(found, model.vocabulary, max_pairs, seed)
    figures = perplexity_figures(model, corpus.sentences(language), sampling)
    if chosen is not None:
        figures["pairs"] = score_pairs(model, chosen, sampling, verbose=True)
    print(json.dumps(figures) if as_json else report_text(figures))


def surprisal(
    folder: Folder,
    source: Text,
    *,
    beam: Annotated[int, option("Analyses kept after each word.", min=1)] = 32,
    language: Annotated[ParserOptions, "lang"],
    reading: Reading,
) -> None:
    """Print each word's surprisal in nats, as a TSV."""
    from ..language_models import LanguageModel
    from ..processing.inputs import Corpus
    from ..render.lm_report import surprisal_rows

    model, corpus = LanguageModel.load(folder), Corpus(source, reading)
    sentences = corpus.sentences(corpus.with_language(language, keeps_all=True))
    sys.stdout.writelines(surprisal_rows(model, sentences, beam))


app = typer.Typer(help="Train an LSTM, an RNNG or a URNNG, and score it.", no_args_is_help=True)
app.callback()(take_any_gpu)
options.add_commands(app, train, evaluate, surprisal)
