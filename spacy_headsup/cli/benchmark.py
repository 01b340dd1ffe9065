"""`headsup benchmark`."""

import json
from collections.abc import Iterator
from importlib import import_module
from typing import Annotated, Any, Literal

import typer

from ..encoders.any_gpu import take_any_gpu
from ..errors import needing_full_install
from ..runs import ParserOptions
from . import options
from .options import option

Suite = Literal[
    "parser", "small", "search", "clauses", "editor", "app", "scaling", "fit", "inside", "rnng"
]
_WITH_ENCODER = {"parser": "parsing", "scaling": "scaling", "fit": "fitting"}


def benchmark(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[TEXT]", help="Raw text. Default: a small built-in sample, repeated."
        ),
    ] = None,
    *,
    suite: Annotated[
        Suite,
        option("Parsers, small ones, patterns, clauses, the pages, growth, fit, PCFG or RNNG."),
    ] = "parser",
    sentences: Annotated[int, option("How many sentences to time.", min=3)] = 500,
    repeats: Annotated[int, option("Each time is the best of this many.", min=1)] = 1,
    as_json: options.Json = False,
    parser: Annotated[ParserOptions, "lang encoder gpu"],
) -> None:
    """Time the parser, as ratios to peers in the same run."""
    if suite in _WITH_ENCODER:
        with needing_full_install("This suite", "give --suite small"):
            from ..benchmarks.parser import Bench
        figures = getattr(Bench(parser, source, sentences, repeats), _WITH_ENCODER[suite])()
    elif suite == "editor":
        figures = import_module("..benchmarks.editor", __package__).measure(source, parser)
    elif suite in ("inside", "rnng"):
        take_any_gpu()
        figures = import_module(f"..benchmarks.{suite}", __package__).measure()
    else:
        module = import_module(f"..benchmarks.{suite}", __package__)
        figures = module.measure(source, sentences, repeats)
    print(json.dumps(figures) if as_json else "\n".join(_lines(figures)))


def _lines(figures: Any, name: str = "") -> Iterator[str]:
    if isinstance(figures, dict | list):
        for key, figure in figures.items() if isinstance(figures, dict) else enumerate(figures, 1):
            yield from _lines(figure, f"{name}{key} ".replace("_", " "))
    else:
        yield f"{name:<52}{f'{figures:.4g}' if isinstance(figures, float) else figures}"
