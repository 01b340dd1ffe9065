"""`headsup grammar`: train, analyse, sample and export PCFGs."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..corpus.plain import Lines
from ..corpus.reading import Reading
from ..errors import ConfigError, InputError
from ..io.files import write_text
from ..runs import inputs
from ..runs.training import parse_shapes, read_sentences, read_shapes
from ..trees import Sentence, Tree, read_treebank, to_brackets
from . import options

app = typer.Typer(help="Train a PCFG on raw text or on trees, and study it.", no_args_is_help=True)

FolderArgument = Annotated[
    Path, typer.Argument(metavar="DIR", help="A folder that `headsup grammar train` wrote.")
]


class Kind(StrEnum):
    scalar = "scalar"
    neural = "neural"
    compound = "compound"


class Source(StrEnum):
    text = "text"
    trees = "trees"


class Preset(StrEnum):
    cpu = "cpu"
    paper = "paper"


def _setting(help: str, **limits: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Overriding the preset", **limits)


@app.command()
def train(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="Text or trees, as `parse` reads them.")
    ],
    output: Annotated[Path, typer.Option(help="The grammar's folder. A run in it is resumed.")],
    kind: Annotated[Kind, typer.Option(help="How rules get their probabilities.")] = Kind.neural,
    learn_from: Annotated[
        Source,
        typer.Option(
            "--from", help="text: words alone. trees: a treebank's shapes, or else the parser's."
        ),
    ] = Source.text,
    dev: Annotated[
        str | None, typer.Option(metavar="FILE", help="Chooses the epoch. Default: 5% of INPUT.")
    ] = None,
    preset: Annotated[Preset, typer.Option(help="Sizes for a CPU, or the papers'.")] = Preset.cpu,
    epochs: Annotated[int | None, _setting("Passes over the input.", min=1)] = None,
    nonterminals: Annotated[int | None, _setting("Phrase symbols.", min=1)] = None,
    preterminals: Annotated[int | None, _setting("Word symbols.", min=1)] = None,
    embedding_size: Annotated[int | None, _setting("Width of the rule networks.", min=1)] = None,
    z_rules: Annotated[str | None, _setting("What z conditions: all, or words.")] = None,
    vocabulary_size: Annotated[int | None, _setting("Most words to know.", min=1)] = None,
    max_words: Annotated[int | None, _setting("Skip longer sentences.", min=2)] = None,
    batch_size: Annotated[int | None, _setting("Sentences in a step.", min=1)] = None,
    learning_rate: Annotated[float | None, _setting("Adam's first rate.")] = None,
    seed: options.SeedOption = 0,
    checkpoint_seconds: Annotated[float, typer.Option(min=0, help="Time between saves.")] = 60,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard the run that is in the folder.")
    ] = False,
    as_json: options.JsonOption = False,
    input_format: inputs.FormatOption = None,
    lines: inputs.LinesOption = Lines.auto,
    field: inputs.FieldOption = "text",
    encoding: options.EncodingOption = None,
    pipeline: options.PipelineOption = None,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    method: options.MethodOption = None,
) -> None:
    """Train a grammar. Punctuation is left out, and a treebank's labels and tags go unread."""
    import torch

    from .. import grammars
    from ..modelling.training import CHECKPOINT_NAME

    # Improbable rules fill the chart with denormal numbers, on which some CPUs are very slow.
    torch.set_flush_denormal(True)
    recipe = grammars.preset(preset, kind.value, from_trees=learn_from is Source.trees).changed(
        epochs=epochs,
        nonterminals=nonterminals,
        preterminals=preterminals,
        embedding_size=embedding_size,
        z_rules=z_rules,
        vocabulary_size=vocabulary_size,
        max_words=max_words,
        batch_size=batch_size,
        learning_rate=learning_rate,
        seed=seed,
    )
    if output.exists() and not output.is_dir():
        raise ConfigError(f"{output} is a file. --output names a folder.")
    inputs.check_apart(source, output)
    reading = Reading(input_format, lines, field, encoding)
    records = inputs.Corpus(source, reading)
    dev_sentences = read_sentences(inputs.Corpus(dev, reading), pipeline, lang) if dev else None
    corpus: list[Sentence] | list[Tree]
    if learn_from is Source.text:
        if encoder or method:
            raise ConfigError("--encoder and --method choose a parser for --from trees. Add that.")
        corpus = read_sentences(records, pipeline, lang)
    elif records.is_treebank and not (pipeline or encoder or method):
        corpus = read_shapes(records)
    else:
        nlp, parser = options.load_pipeline(
            pipeline, lang, tokenised=records.is_tokenised, encoder=encoder, method=method
        )
        corpus = parse_shapes(records, nlp, parser)
    if restart:
        (output / CHECKPOINT_NAME).unlink(missing_ok=True)
    result = grammars.induce(
        corpus,
        recipe,
        dev=dev_sentences,
        checkpoint_dir=output,
        checkpoint_seconds=checkpoint_seconds,
        verbose=True,
    )
    result.save(output)
    record = result.to_dict()
    best = f"epoch {record['best_epoch']}, dev perplexity {record['dev_perplexity']:.1f}"
    print(json.dumps(record) if as_json else f"Saved to {output}: {best}.")


@app.command()
def analyse(
    folder: FolderArgument,
    gold: Annotated[Path, typer.Argument(help="A treebank: a file, a folder or a .gz.")],
    output: Annotated[
        Path | None, typer.Option(help="The report's folder. Default: DIR/analysis.")
    ] = None,
    report: Annotated[bool, typer.Option(help="Write the figures and listings.")] = True,
    samples: Annotated[int, typer.Option(min=0, help="Sample trees to draw.")] = 3,
    sentence: Annotated[
        list[str] | None,
        typer.Option(help="List the neighbours by z of these words, parted by spaces."),
    ] = None,
    as_json: options.JsonOption = False,
    dialect: options.DialectOption = None,
    encoding: options.EncodingOption = None,
) -> None:
    """Score a grammar's parses of a treebank's tokens, and show what its symbols stand for."""
    from .. import grammars

    grammar = grammars.Grammar.load(folder)
    trees = read_treebank(gold, dialect, encoding).scorable()
    if not trees:
        raise InputError(gold, "there is no sentence to score: each needs two or more words.")
    queries = [Sentence.from_tokens(text.split()) for text in sentence or ()]
    analysis = grammars.analyse(grammar, trees, samples=samples, queries=queries, verbose=True)

    from ..render.grammar_report import summary_text, write_report

    print(json.dumps(analysis.figures()) if as_json else summary_text(analysis))
    if report:
        page = write_report(analysis, output or folder / "analysis")
        print(f"Alignments, sample trees and each symbol's rules: {page}", file=sys.stderr)


@app.command()
def sample(
    folder: FolderArgument,
    count: Annotated[int, typer.Option(min=1, help="How many sentences.")] = 10,
    max_words: Annotated[int, typer.Option(min=2, help="Longer draws are made again.")] = 50,
    trees: Annotated[bool, typer.Option("--trees", help="Print trees, not only words.")] = False,
    seed: options.SeedOption = 0,
) -> None:
    """Print sentences drawn from a grammar."""
    from .. import grammars

    grammar = grammars.Grammar.load(folder)
    for tree in grammars.sample(grammar, count, max_words=max_words, seed=seed):
        print(to_brackets(tree) if trees else " ".join(tree.tokens))


@app.command()
def export(
    folder: FolderArgument,
    threshold: Annotated[float, typer.Option(help="Drop rules less likely than this.")] = 0.001,
    output: Annotated[Path | None, typer.Option(help="A file, instead of standard output.")] = None,
) -> None:
    """Print a grammar, pruned and renormalised, for nltk.PCFG.fromstring."""
    from ..grammars import Grammar, to_nltk_pcfg
    from ..grammars.export import pcfg_text

    text = pcfg_text(to_nltk_pcfg(Grammar.load(folder), threshold=threshold))
    if output is None:
        print(text, end="")
    else:
        write_text(output, text)
