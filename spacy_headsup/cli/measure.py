"""`headsup measure`."""

import sys
from pathlib import Path
from typing import Annotated

from ..formats.kinds import MEASURES, Unit
from ..io.writing import check_outside
from ..runs import ParserOptions, Reading
from . import options
from .options import option


def measure(
    source: options.TextOrTrees,
    *,
    output: Annotated[
        Path | None, option("A .csv or .tsv file. Default: standard output.", "--output", "-o")
    ] = None,
    by: Annotated[Unit, option("What a row is.")] = Unit.file,
    short_names: Annotated[
        bool, option("Head Lu's measures MLT, DC/C and so on.", "--short-names")
    ] = False,
    reading: Reading,
    parser: ParserOptions,
) -> None:
    """Write a table of syntactic complexity: clauses, T-units, depth and more."""
    check_outside(source, output)
    MEASURES.check_output(output, source)
    from ..runs.measure import Measuring

    table = Measuring(source, by, parser, reading, short_names)
    table.write(output)
    if output:
        print(f"Wrote {output}.", file=sys.stderr)
    options.exit_if_rejected(table.trees.rejected)
