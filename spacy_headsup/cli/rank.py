"""`headsup rank`."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.plain import Lines
from ..corpus.reading import Reading
from ..runs import inputs
from . import options


def rank(
    source: Annotated[str, typer.Argument(metavar="TEXT", help="Raw text, as `parse` reads it.")],
    output: Annotated[Path | None, typer.Option(help="Save the ranking here, as JSON.")] = None,
    max_sentences: Annotated[int, typer.Option(min=1, help="The size of the sample.")] = 2000,
    seed: options.SeedOption = 0,
    as_json: options.JsonOption = False,
    input_format: inputs.FormatOption = None,
    lines: inputs.LinesOption = Lines.auto,
    field: inputs.FieldOption = "text",
    encoding: options.EncodingOption = None,
    pipeline: options.PipelineOption = None,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    gpu: options.GpuOption = False,
) -> None:
    """Rank an encoder's attention heads on raw text, best first."""
    corpus = inputs.Corpus(source, Reading(input_format, lines, field, encoding))
    nlp, parser = options.load_pipeline(
        pipeline, lang, gpu=gpu, tokenised=corpus.is_tokenised, encoder=encoder, method="heads"
    )
    parser.fit(corpus.docs(nlp), max_sentences=max_sentences, rerank=True, seed=seed)
    assert parser.ranking is not None
    made_from = {**parser.ranking.made_from, "text": Path(source).name, "language": nlp.lang}
    ranking = replace(parser.ranking, made_from=made_from)
    if output is not None:
        ranking.save(output)
    if as_json:
        print(json.dumps(ranking.to_dict()))
    elif output is None:
        print("rank\tlayer\thead\tscore")
        for place, ((layer, head), score) in enumerate(
            zip(ranking.heads, ranking.scores, strict=True), 1
        ):
            print(f"{place}\t{layer}\t{head}\t{score:.5f}")
    print(f"K = {ranking.k} of {len(ranking.heads)} heads.", file=sys.stderr)
