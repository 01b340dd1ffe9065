"""`headsup annotate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..runs import ParserOptions, Reading
from .options import option


def annotate(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="Text, as `parse` reads it.")],
    *,
    output: Annotated[Path, option("The treebank that accepted trees join.", "--output", "-o")],
    save: Annotated[
        Path | None, option("The folder for the parser that learns. Default: by the output.")
    ] = None,
    order: Annotated[
        Literal["random", "unsure", "text"], option("Which sentences come first.")
    ] = "random",
    port: Annotated[
        int, option("Default: any that is free.", min=0, max=65535, show_default=False)
    ] = 0,
    reading: Reading,
    parser: Annotated[ParserOptions, "pipeline lang encoder method labels function_tags int8 gpu"],
) -> None:
    """Correct trees on a page in your browser, and teach the parser with them."""
    from ..runs.annotate import annotating, serve

    serve(annotating(source, output, save, reading, parser, order), port)
