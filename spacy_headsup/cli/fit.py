"""`headsup fit`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.plain import Lines
from ..corpus.reading import Reading
from ..errors import ConfigError
from ..io.files import replacing
from ..runs import inputs
from ..trees import read_treebank
from . import options


def fit(
    output: Annotated[Path, typer.Option(help="The folder for the saved pipeline.")],
    source: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="Raw text, as `parse` reads it.")
    ] = None,
    trees: Annotated[Path | None, typer.Option(help="A few bracketed trees to learn from.")] = None,
    partial: Annotated[
        bool | None,
        typer.Option(
            "--partial/--complete", help="Whether the trees lack brackets. Default: guess."
        ),
    ] = None,
    max_sentences: Annotated[int, typer.Option(min=1, help="Sentences to rank heads on.")] = 2000,
    rerank: Annotated[
        bool, typer.Option("--rerank", help="Replace a shipped ranking, also outside English.")
    ] = False,
    effort: Annotated[
        str, typer.Option(help="quick, or thorough: grammars teach too, which takes longer.")
    ] = "thorough",
    cache_mb: Annotated[int, typer.Option(min=1, help="Memory for hidden states.")] = 1024,
    seed: options.SeedOption = 0,
    input_format: inputs.FormatOption = None,
    lines: inputs.LinesOption = Lines.auto,
    field: inputs.FieldOption = "text",
    encoding: options.EncodingOption = None,
    dialect: options.DialectOption = None,
    pipeline: options.PipelineOption = None,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    method: Annotated[str, typer.Option(help="heads, cued or refined.")] = "refined",
    k: options.KOption = None,
    gpu: options.GpuOption = False,
) -> None:
    """Learn from raw text, from a few trees, or from both, and save the pipeline."""
    if source is None and trees is None:
        raise ConfigError("Give raw TEXT, or --trees FILE, or both.")
    if trees is not None and method != "refined":
        raise ConfigError("Only the method refined learns from --trees.")
    is_pipeline = (output / "config.cfg").exists() and (output / "meta.json").exists()
    if output.exists() and not is_pipeline and (output.is_file() or any(output.iterdir())):
        raise ConfigError(f"{output} holds something other than a pipeline. Choose another folder.")
    gold = read_treebank(trees, dialect, encoding).trees if trees else None
    reading = Reading(input_format, lines, field, encoding)
    corpus = None if source is None else inputs.Corpus(source, reading)
    tokenised = corpus is None or corpus.is_tokenised
    nlp, parser = options.load_pipeline(
        pipeline, lang, gpu=gpu, tokenised=tokenised, encoder=encoder, method=method, k=k
    )

    checkpoints = output.resolve().with_name(f".{output.resolve().name}.checkpoints")
    if corpus is not None:
        parser.fit(
            corpus.docs(nlp),
            max_sentences=max_sentences,
            rerank=rerank,
            effort=effort,
            seed=seed,
            cache_mb=cache_mb,
            checkpoints=checkpoints,
        )
    if gold is not None:
        parser.learn(gold, partial=partial, seed=seed)
    with replacing(output) as folder:
        nlp.to_disk(folder)
    shutil.rmtree(checkpoints, ignore_errors=True)
    print(f"Saved. Use it with `headsup parse INPUT --pipeline {output}`.", file=sys.stderr)
