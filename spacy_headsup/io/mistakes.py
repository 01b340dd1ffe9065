"""What the command and the workflows' steps need round a run."""

import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

from ..errors import HeadsupError, HeadsupWarning, needing_full_install
from .signals import cleaning_up
from .terminal import as_shown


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
        with cleaning_up(), needing_full_install("This command"):
            run()
    except HeadsupError as error:
        sys.exit(as_shown(f"Error: {error}", sys.stderr))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Keep Python from flushing to it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        message = f"Error: {error.filename or 'A file'}: {error.strerror or error}."
        sys.exit(as_shown(message, sys.stderr))
