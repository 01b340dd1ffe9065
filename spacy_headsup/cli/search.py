"""`headsup search`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import ConfigError
from ..runs import ParserOptions, Reading
from ..runs.outputs import MatchFormat
from . import options
from .options import option


def search(
    pattern: Annotated[str, typer.Argument(help='A tgrep pattern, such as "NP < PP".')],
    source: options.TextOrTrees,
    *,
    count: Annotated[bool, option("Print only the number of matches.", "--count")] = False,
    output: Annotated[Path | None, option("Default: standard output.", "--output", "-o")] = None,
    form: Annotated[
        MatchFormat | None, option("Default: by suffix, else text.", "--format")
    ] = None,
    as_written: Annotated[
        bool | None,
        option(
            "Keep a treebank's function tags and traces. Default: if the pattern names any.",
            "--as-written/--cleaned",
        ),
    ] = None,
    reading: Reading,
    parser: ParserOptions,
) -> None:
    """Print the phrases that match a tgrep pattern, one a line."""
    from ..runs.searching import Search, output_format

    if count and output:
        raise ConfigError("--count prints one number. Leave out --output.")
    chosen = output_format(output, form, source)
    matches = Search(pattern, source, parser, reading, as_written)
    if count:
        print(sum(1 for _ in matches))
    else:
        matches.write(output, chosen)
    options.exit_if_rejected(matches.trees.rejected)
