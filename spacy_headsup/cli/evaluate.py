"""`headsup evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from ..evaluation.report import format_report
from ..runs import ParserOptions
from . import options
from .options import option


def evaluate(
    gold: options.Gold,
    *,
    predicted: Annotated[Path | None, option("Score these trees, and parse nothing.")] = None,
    compare: Annotated[Path | None, option("A second system's trees, for a paired test.")] = None,
    remove_punctuation: Annotated[
        bool, option("Before parsing, as the papers do.", "--remove-punctuation")
    ] = False,
    control: Annotated[bool, option("Also score the cues with no attention.", "--control")] = False,
    max_words: Annotated[int | None, option("Skip longer sentences.", min=2)] = None,
    sample: Annotated[int | None, option("Score this many sentences.", min=1)] = None,
    seed: options.Seed = 0,
    output: Annotated[
        Path | None, option("Save the parser's trees here, as brackets or .conllu.")
    ] = None,
    as_json: options.Json = False,
    dialect: options.Dialect = None,
    encoding: options.Encoding = None,
    parser: ParserOptions,
) -> None:
    """Parse a treebank's tokens and score the trees, with baselines beside them."""
    from ..runs.evaluate import Evaluation

    report = Evaluation(
        gold,
        predicted=predicted,
        compare=compare,
        remove_punctuation=remove_punctuation,
        control=control,
        max_words=max_words,
        sample=sample,
        seed=seed,
        output=output,
        dialect=dialect,
        encoding=encoding,
    ).run(parser)
    print(json.dumps(report) if as_json else format_report(report))
