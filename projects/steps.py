"""Running a function as a step of project.yml."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from spacy_headsup.io.mistakes import report_mistakes
from spacy_headsup.io.outputs import forcing

Ptb = Annotated[str, typer.Option(help="The Penn Treebank's folder, for the papers' own runs.")]


def new_app() -> typer.Typer:
    """Return the app of a script that has several steps."""
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def run_script(main: Callable[..., Any]) -> None:
    """Run a function or a Typer app as a step of project.yml, with `--name=value` options last.

    On Windows, quotes would stay in the arguments. So a step has none, and a value that was cut at
    its spaces is joined again here. Every step takes `--force`, as the commands do.
    """
    arguments: list[str] = []
    for word in sys.argv[1:]:
        if (
            arguments
            and arguments[-1].startswith("--")
            and "=" in arguments[-1]
            and word[:2] != "--"
        ):
            word = f"{arguments.pop()} {word}"
        arguments.append(word)
    sys.argv[1:] = [argument for argument in arguments if argument != "--force"]
    with forcing("--force" in arguments):
        report_mistakes(main if isinstance(main, typer.Typer) else lambda: typer.run(main))
