"""`headsup parse`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..formats.kinds import OutputFormat
from ..runs import ParserOptions, Reading
from .options import exit_if_rejected, format_option, option

_output, _dask = partial(option, panel="Output"), partial(option, panel="Dask")


def parse(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A file, a folder, or - for stdin.")
    ],
    *,
    output: Annotated[
        str | None,
        _output(
            "A file, or DIR/ for shards that a rerun goes on with.",
            "--output",
            "-o",
            metavar="PATH",
        ),
    ] = None,
    output_format: Annotated[
        OutputFormat | None, format_option(OutputFormat, "brackets", panel="Output")
    ] = None,
    best: Annotated[
        int | None, _output("Add each sentence's K best trees, in JSONL.", metavar="K")
    ] = None,
    rejects: Annotated[
        Path | None, _output("Where to list bad records. Default: by the output.")
    ] = None,
    reading: Reading,
    workers: Annotated[int | None, _dask("Start this many local workers.", min=1)] = None,
    scheduler: Annotated[str | None, _dask("Use this cluster.", metavar="ADDRESS")] = None,
    parser: ParserOptions,
) -> None:
    """Print a bracketed tree for each sentence, or write a corpus's trees."""
    from ..runs import parse_corpus

    done = parse_corpus(
        source,
        output,
        parser=parser,
        reading=reading,
        output_format=output_format,
        rejects=rejects,
        workers=workers,
        scheduler=scheduler,
        best=best,
    )
    if output not in (None, "-"):
        kept = f" Shards kept from an earlier run: {done.kept_shards:,}." * bool(done.kept_shards)
        print(
            f"Wrote {done.trees:,} trees of {done.records:,} records to {output}.{kept}",
            file=sys.stderr,
        )
    where = f" They are listed in {done.rejects_file}." if done.rejects_file else ""
    exit_if_rejected(done.rejected, where)
