"""`headsup convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import options


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A treebank, or parsed output.")],
    output: Annotated[
        Path, options.option("The .spacy, .conllu, .csv or .tsv file to write.", "--output", "-o")
    ],
    dialect: options.Dialect = None,
    encoding: options.Encoding = None,
) -> None:
    """Turn a treebank into a DocBin for `spacy evaluate`, or parsed output into CoNLL-U or CSV."""
    from ..runs.convert import convert as run

    print(run(source, output, dialect, encoding), file=sys.stderr)
