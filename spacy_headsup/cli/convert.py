"""`headsup convert`."""

import sys
from pathlib import Path
from typing import Annotated

from . import options


def convert(
    gold: options.Gold,
    output: Annotated[Path, options.option("The .spacy file to write.")],
    dialect: options.Dialect = None,
    encoding: options.Encoding = None,
) -> None:
    """Turn a treebank into a DocBin, which is what `spacy evaluate` reads."""
    from ..runs.convert import convert_treebank

    print(convert_treebank(gold, output, dialect, encoding), file=sys.stderr)
