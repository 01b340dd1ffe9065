"""`headsup parse`."""

import os
import sys
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..corpus.plain import Lines
from ..corpus.reading import Reading, display_name
from ..errors import ConfigError, HeadsupWarning
from ..io.files import STDIN
from ..runs import inputs
from ..runs.outputs import OutputFormat
from . import options

REJECTS_STATUS = 3


def _output_option(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Output", **more)


def _dask_option(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Dask", **more)


def parse(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A file, a folder, or - for stdin.")
    ],
    output: Annotated[
        str | None,
        _output_option(
            "A file, or DIR/ for shards that a rerun goes on with.",
            "--output",
            "-o",
            metavar="PATH",
        ),
    ] = None,
    output_format: Annotated[
        OutputFormat | None,
        _output_option(
            "brackets, jsonl or spacy. Default: by suffix, else brackets.",
            "--format",
            metavar="FORMAT",
        ),
    ] = None,
    rejects: Annotated[
        Path | None, _output_option("Where to list bad records. Default: by the output.")
    ] = None,
    input_format: inputs.FormatOption = None,
    lines: inputs.LinesOption = Lines.auto,
    field: inputs.FieldOption = "text",
    encoding: options.EncodingOption = None,
    workers: Annotated[int | None, _dask_option("Start this many local workers.", min=1)] = None,
    scheduler: Annotated[str | None, _dask_option("Use this cluster.", metavar="ADDRESS")] = None,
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
    """Print a bracketed tree for each sentence, or write a corpus's trees."""
    from ..corpus import cluster
    from ..corpus.rejects import logging_rejects
    from ..corpus.shards import REJECTS_NAME
    from ..runs.batch_parser import BatchParser, WorkerJob, parse_on_worker
    from ..runs.parsing import Run, writing_to
    from ..runs.preparing import prepare

    output = None if output == STDIN else output
    kind = output_format or OutputFormat.for_name(output or "")
    is_sharded = output is not None and (output.endswith(("/", os.sep)) or Path(output).is_dir())
    if kind is OutputFormat.spacy and output is None:
        raise ConfigError("--format spacy is binary. Give --output FILE.spacy, or --output DIR/.")
    if workers and scheduler:
        raise ConfigError(
            "Give --workers for a local cluster or --scheduler for another, not both."
        )
    if workers or scheduler:
        cluster.require_dask()
    inputs.check_apart(source, output, rejects)
    if rejects is None and is_sharded:
        rejects = Path(f"{output}", REJECTS_NAME)
    elif rejects is None and output and (Path(output).is_file() or not Path(output).exists()):
        rejects = Path(f"{output}.{REJECTS_NAME}")  # A device has no place beside it.

    corpus = inputs.Corpus(source, Reading(input_format, lines, field, encoding))
    loading: dict[str, Any] = {
        **{"pipeline": pipeline, "lang": lang, "ranking": ranking, "gpu": gpu, "int8": int8},
        **{"encoder": encoder, "method": method, "k": k, "min_confidence": min_confidence},
        "tokenised": corpus.is_tokenised,
    }
    # With a cluster, only the workers need a GPU.
    nlp, parser = options.load_pipeline(**{**loading, "gpu": gpu and not (workers or scheduler)})
    prepare(nlp, parser, corpus)
    local = BatchParser(nlp, parser, kind)

    advice = "Finished shards are whole, and the same command goes on from them." * is_sharded
    with writing_to(output or "standard output", advice), ExitStack() as stack:
        run = Run(corpus, partial(map, local), kind, stack.enter_context(logging_rejects(rejects)))
        if workers or scheduler:
            client = stack.enter_context(cluster.connected(scheduler, workers))
            job = WorkerJob.of(local, loading, workers)
            run.parse = partial(cluster.map_in_order, client, parse_on_worker, job)
        if output is None:
            run.to_stream()
        elif is_sharded:
            run.to_shards(Path(output), local.settings())
        else:
            run.to_file(Path(output))

    if output is not None:
        print(run.summary(output), file=sys.stderr)
    if run.rejects.count:
        where = f" They are listed in {rejects}." if rejects else ""
        print(f"Records rejected: {run.rejects.count:,}.{where}", file=sys.stderr)
        raise typer.Exit(REJECTS_STATUS)
    if not (run.sentences or run.kept_shards):
        warnings.warn(f"{display_name(source)} has no text.", HeadsupWarning, stacklevel=2)
