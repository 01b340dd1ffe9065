"""`headsup rank`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..runs import ParserOptions, Reading
from ..training.options import FitOptions
from . import options


def rank(
    source: Annotated[str, typer.Argument(metavar="TEXT", help="Raw text, as `parse` reads it.")],
    *,
    output: Annotated[Path | None, options.option("Save the ranking here, as JSON.")] = None,
    fitting: Annotated[FitOptions, "max_sentences seed"],
    as_json: options.Json = False,
    reading: Reading,
    parser: Annotated[ParserOptions, "pipeline lang encoder gpu"],
) -> None:
    """Rank an encoder's attention heads on raw text, best first."""
    from ..runs.rank import rank_corpus

    ranking = rank_corpus(source, output, reading, parser, fitting)
    if as_json:
        print(json.dumps(ranking.contents().record))
    elif output is None:
        print("rank\tlayer\thead\tscore")
        for place, (layer, head) in enumerate(ranking.heads):
            print(f"{place + 1}\t{layer}\t{head}\t{ranking.scores[place]:.5f}")
    print(f"K = {ranking.k} of {len(ranking.heads)} heads.", file=sys.stderr)
