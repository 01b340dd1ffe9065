"""The `headsup` command. Subcommands import what is heavy only when they run."""

import typer

from ..io.locks import claiming_output
from ..runs.scripts import report_mistakes
from . import (
    annotate,
    benchmark,
    convert,
    distil,
    evaluate,
    fit,
    grammar,
    lm,
    measure,
    parse,
    rank,
    search,
    view,
)
from .options import add_commands

app = typer.Typer(
    name="headsup",
    help="Constituency trees without a treebank.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
add_commands(app, *map(claiming_output, [parse.parse, search.search, measure.measure, view.view]))
add_commands(app, fit.fit, distil.distil, annotate.annotate)
add_commands(app, *map(claiming_output, [rank.rank, evaluate.evaluate, convert.convert]))
add_commands(app, benchmark.benchmark)
app.add_typer(grammar.app, name="grammar")
app.add_typer(lm.app, name="lm")


def main() -> None:
    report_mistakes(lambda: app(prog_name="headsup"))
