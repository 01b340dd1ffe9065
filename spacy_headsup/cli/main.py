"""The `headsup` command. Subcommands import what is heavy only when they run."""

import os
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from ..errors import HeadsupError, HeadsupWarning
from . import benchmark, convert, evaluate, fit, grammar, lm, parse, rank, view

app = typer.Typer(
    name="headsup",
    help="Constituency trees without a treebank.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(parse.parse)
app.command()(rank.rank)
app.command()(fit.fit)
app.command()(evaluate.evaluate)
app.command()(view.view)
app.command()(convert.convert)
app.command()(benchmark.benchmark)
app.add_typer(grammar.app, name="grammar")
app.add_typer(lm.app, name="lm")


def reporting_mistakes(run: Callable[[], Any]) -> Callable[[], None]:
    """Turn a user's mistakes and our warnings into plain messages on standard error."""

    @wraps(run)
    def reported() -> None:
        usual = warnings.formatwarning
        warnings.formatwarning = lambda message, category, *rest, **more: (  # type: ignore[assignment]
            f"Warning: {message}\n"
            if issubclass(category, HeadsupWarning)
            else usual(message, category, *rest, **more)
        )
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            run()
        except HeadsupError as error:
            sys.exit(f"Error: {error}")
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Keep Python from flushing to it at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            sys.exit(f"Error: {error.filename or 'A file'}: {error.strerror or error}.")

    return reported


@reporting_mistakes
def main() -> None:
    app(prog_name="headsup")
