"""`headsup benchmark`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from . import options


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
    suite: Annotated[
        Suite, typer.Option(help="Parsing, its growth, fitting, the PCFG chart or the RNNG.")
    ] = Suite.parser,
    sentences: Annotated[int, typer.Option(min=3, help="How many sentences to time.")] = 500,
    repeats: Annotated[int, typer.Option(min=1, help="Each time is the best of this many.")] = 1,
    as_json: options.JsonOption = False,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    gpu: options.GpuOption = False,
) -> None:
    """Time the parser, as ratios to a bare forward pass of its encoder in the same run."""
    if suite is Suite.inside:
        from ..benchmarks.inside import run

        return run(as_json)
    if suite is Suite.rnng:
        from ..benchmarks import rnng as benchmark_rnng

        return benchmark_rnng.run(as_json)
    from ..benchmarks.parser import Bench

    nlp, _ = options.load_pipeline(None, lang, gpu=gpu, encoder=encoder, method="heads")
    bench = Bench(nlp, source, sentences, repeats)
    suites = {Suite.parser: bench.parsing, Suite.scaling: bench.scaling, Suite.fit: bench.fitting}
    figures = suites[suite]()
    if as_json:
        print(json.dumps(figures))
    else:
        for name, value in figures.items():
            print(f"{name.replace('_', ' '):<44}{value}")
