"""The `headsup` command. Subcommands import what is heavy only when they run."""

import typer

from ..io.locks import claiming_output
from ..io.mistakes import report_mistakes
from . import (
    annotate,
    benchmark,
    clauses,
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
from . import app as page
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
    page.app,
    claiming_output(parse.parse),
    claiming_output(search.search),
    claiming_output(clauses.clauses),
    claiming_output(measure.measure),
    claiming_output(view.view),
    panel="Using the parser",
)
add_commands(app, annotate.annotate, fit.fit, distil.distil, panel="Teaching it")
add_commands(
    app,
    claiming_output(evaluate.evaluate),
    claiming_output(convert.convert),
    claiming_output(rank.rank),
    benchmark.benchmark,
    panel="Research",
)
app.add_typer(grammar.app, name="grammar", rich_help_panel="Research")
app.add_typer(lm.app, name="lm", rich_help_panel="Research")


def main() -> None:
    report_mistakes(lambda: app(prog_name="headsup"))
