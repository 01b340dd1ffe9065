"""`headsup benchmark`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from ..modelling.any_gpu import take_any_gpu
from ..runs import ParserOptions
from . import options
from .options import option


class Suite(StrEnum):
    parser = "parser"
    scaling = "scaling"
    fit = "fit"
    inside = "inside"
    rnng = "rnng"


def benchmark(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[TEXT]", help="Raw text. Default: a small built-in sample, repeated."
        ),
    ] = None,
    *,
    suite: Annotated[
        Suite, option("Parsing, its growth, fitting, the PCFG chart or the RNNG.")
    ] = Suite.parser,
    sentences: Annotated[int, option("How many sentences to time.", min=3)] = 500,
    repeats: Annotated[int, option("Each time is the best of this many.", min=1)] = 1,
    as_json: options.Json = False,
    parser: Annotated[ParserOptions, "lang encoder gpu"],
) -> None:
    """Time the parser, as ratios to a bare forward pass of its encoder in the same run."""
    from ..benchmarks import inside, rnng
    from ..benchmarks.parser import Bench, describe

    if module := {Suite.inside: inside, Suite.rnng: rnng}.get(suite):
        take_any_gpu()
        figures, describe = module.measure(), module.describe
    else:
        suites = {
            Suite.parser: Bench.parsing,
            Suite.scaling: Bench.scaling,
            Suite.fit: Bench.fitting,
        }
        figures = suites[suite](Bench(parser, source, sentences, repeats))
    print(json.dumps(figures) if as_json else describe(figures))
