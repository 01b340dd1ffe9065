"""The `headsup` command. Subcommands import what is heavy only when they run."""

import typer

from ..io.locks import claiming_output
from ..io.mistakes import report_mistakes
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
add_commands(
    app,
    claiming_output(parse.parse),
    claiming_output(search.search),
    claiming_output(measure.measure),
    claiming_output(view.view),
    fit.fit,
    distil.distil,
    annotate.annotate,
    claiming_output(rank.rank),
    claiming_output(evaluate.evaluate),
    claiming_output(convert.convert),
    benchmark.benchmark,
)
app.add_typer(grammar.app, name="grammar")
app.add_typer(lm.app, name="lm")


def main() -> None:
    report_mistakes(lambda: app(prog_name="headsup"))
