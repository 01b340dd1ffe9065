"""`headsup parse`."""

from typing import Annotated

import typer

from . import options
from .inputs import read_docs


def parse(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A file, a folder, or - for stdin.")
    ],
    pipeline: options.PipelineOption = None,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    method: options.MethodOption = None,
    k: options.KOption = None,
    ranking: options.RankingOption = None,
    min_confidence: options.MinConfidenceOption = None,
    int8: options.Int8Option = False,
    gpu: options.GpuOption = False,
) -> None:
    """Print a bracketed tree for each sentence."""
    from ..trees import to_brackets

    nlp, parser = options.load_pipeline(
        pipeline,
        lang,
        ranking=ranking,
        gpu=gpu,
        encoder=encoder,
        method=method,
        k=k,
        min_confidence=min_confidence,
        int8=int8,
    )
    for doc in nlp.pipe(read_docs(nlp, source)):
        for tree in parser.trees(doc):
            print(to_brackets(tree))
