"""`headsup search`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import ConfigError
from ..formats.kinds import MatchFormat
from ..runs import ParserOptions, Reading
from . import options
from .options import format_option, option


def search(
    pattern: Annotated[str, typer.Argument(help='A Tregex pattern, such as "NP < PP".')],
    source: options.TextOrTrees,
    *,
    count: Annotated[bool, option("Print only the number of matches.", "--count")] = False,
    count_by: Annotated[
        list[str] | None,
        option(
            "Frequencies by text, head, label, file, language, a node or a column. Repeatable.",
            metavar="WHAT",
        ),
    ] = None,
    output: Annotated[Path | None, option("Default: standard output.", "--output", "-o")] = None,
    form: Annotated[MatchFormat | None, format_option(MatchFormat, "text")] = None,
    as_written: Annotated[
        bool | None,
        option(
            "See a treebank's labels and traces as Tregex does, or see no function tag at all.",
            "--as-written/--cleaned",
        ),
    ] = None,
    reading: Reading,
    parser: ParserOptions,
) -> None:
    """Print the phrases that match a Tregex pattern, one a line."""
    from ..processing.inputs import Corpus
    from ..queries.patterns import Pattern
    from ..runs.search import Search, output_format

    if count and (output or count_by):
        raise ConfigError("--count prints one number. Leave out --output and --count-by.")
    if count_by and form not in (None, MatchFormat.csv):
        raise ConfigError("--count-by writes a table in CSV. Leave out --format.")
    chosen = output_format(output, form, source)
    if count_by and output and chosen is not MatchFormat.csv:
        raise ConfigError("--count-by writes a table. End --output in .csv or .tsv.")
    with_head_words = not {"head", "match_head"}.isdisjoint(count_by or ())
    matches = Search(Pattern(pattern), Corpus(source, reading), parser, as_written, with_head_words)
    if count:
        print(sum(1 for _ in matches))
    else:
        matches.write(output, chosen, count_by or ())
    options.exit_if_rejected(matches.trees.rejected)
