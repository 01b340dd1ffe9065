"""What a program needs round a run: the command, and the workflows' scripts."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import typer
from wasabi import MarkdownRenderer

from ..errors import HeadsupError, HeadsupWarning
from ..io.outputs import forcing
from ..io.signals import cleaning_up
from ..io.terminal import as_shown


def report_mistakes(run: Callable[[], Any]) -> None:
    """Turn a user's mistakes and our warnings into plain messages on standard error."""
    usual = warnings.formatwarning
    warnings.formatwarning = lambda message, category, *rest, **more: as_shown(  # type: ignore[assignment]
        f"Warning: {message}\n"
        if issubclass(category, HeadsupWarning)
        else usual(message, category, *rest, **more),
        sys.stderr,
    )
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with cleaning_up():
            run()
    except HeadsupError as error:
        sys.exit(as_shown(f"Error: {error}", sys.stderr))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Keep Python from flushing to it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        message = f"Error: {error.filename or 'A file'}: {error.strerror or error}."
        sys.exit(as_shown(message, sys.stderr))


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
    sys.argv[1:] = [own for own in arguments if own != "--force"]
    with forcing("--force" in arguments):
        report_mistakes(main if isinstance(main, typer.Typer) else lambda: typer.run(main))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], aligns: Any = None) -> str:
    cells = [[cell.replace("|", r"\|") for cell in row] for row in (header, *rows)]
    return MarkdownRenderer().table(cells[1:], cells[0], aligns) + "\n"
