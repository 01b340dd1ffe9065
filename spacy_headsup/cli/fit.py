"""`headsup fit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import ConfigError
from ..runs import ParserOptions, Reading
from ..training.options import FitOptions
from . import options
from .options import option


def fit(
    source: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="Raw text, as `parse` reads it.")
    ] = None,
    *,
    output: Annotated[Path, option("The folder for the saved pipeline.")],
    trees: Annotated[
        Path | None, option("Trees to learn from, in brackets or CoNLL-U: a few, or many.")
    ] = None,
    partial: Annotated[
        bool | None,
        option("Whether the trees lack brackets. Default: guess.", "--partial/--complete"),
    ] = None,
    fitting: FitOptions,
    reading: Reading,
    dialect: options.Dialect = None,
    parser: Annotated[ParserOptions, "pipeline lang encoder method labels direction k gpu"],
) -> None:
    """Learn from raw text or from trees, and save the pipeline.

    The default method is refined.
    """
    from ..formats.conllu import read_gold
    from ..processing.inputs import Corpus
    from ..processing.saving import pipeline_folder
    from ..runs.fit import fit_pipeline

    if source is None and trees is None:
        raise ConfigError("Give raw TEXT, or --trees FILE, or both.")
    with pipeline_folder(output, source):
        treebank = read_gold(trees, dialect, reading.encoding) if trees else None
        corpus = None if source is None else Corpus(source, reading)
        fit_pipeline(output, corpus, treebank, partial, parser, fitting)
    print(f"Saved. Use it with `headsup parse INPUT --pipeline {output}`.", file=sys.stderr)
