"""`headsup distil`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..runs import ParserOptions, Reading
from ..training.options import DistilOptions
from . import options
from .options import option


def distil(
    source: Annotated[str, typer.Argument(metavar="TEXT", help="Raw text, as `parse` reads it.")],
    *,
    output: Annotated[Path, option("The folder for the saved pipeline.")],
    max_sentences: Annotated[int | None, option("Stop reading after this many.", min=1)] = None,
    epochs: Annotated[int | None, option("Default: fewer for more text.", min=1)] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    reading: Reading,
    parser: ParserOptions,
) -> None:
    """Teach a small, fast model the parser's trees. It can resume."""
    from ..runs.distil import distil_pipeline

    chosen = DistilOptions(max_sentences, epochs, seed)
    agreement = distil_pipeline(source, output, reading, parser, chosen)
    if as_json:
        print(json.dumps(agreement))
    print(f"Saved. Use it with `headsup parse INPUT --pipeline {output}`.", file=sys.stderr)
