"""`headsup clauses`."""

import sys
from pathlib import Path
from typing import Annotated

from ..formats.kinds import CLAUSES
from ..io.writing import check_outside
from ..runs import ParserOptions, Reading
from . import options
from .options import option


def clauses(
    source: options.TextOrTrees,
    *,
    output: Annotated[
        Path | None, option("A .csv or .tsv file. Default: standard output.", "--output", "-o")
    ] = None,
    reading: Reading,
    parser: ParserOptions,
) -> None:
    """Write a table of who did what: each clause, and whether it is negated or asserted."""
    check_outside(source, output)
    CLAUSES.check_output(output, source)
    from ..runs.clauses import ClauseTable

    table = ClauseTable(source, parser, reading)
    table.write(output)
    if output:
        print(f"Wrote {output}.", file=sys.stderr)
    options.exit_if_rejected(table.trees.rejected)
