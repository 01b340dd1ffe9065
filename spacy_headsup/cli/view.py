"""`headsup view`."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..errors import ConfigError
from ..formats.kinds import Picture
from ..runs import ParserOptions, Reading
from . import options
from .options import format_option, option


def view(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[INPUT]", help="Text to parse, as `parse` reads it, or bracketed trees."
        ),
    ] = None,
    *,
    output: Annotated[
        Path | None, option("A .html, .png, .pdf, .svg, .tex or .txt file.", "--output", "-o")
    ] = None,
    picture: Annotated[Picture | None, format_option(Picture, "text")] = None,
    gold: Annotated[
        Path | None, option("Trees to compare with. Without INPUT, parse their words.")
    ] = None,
    search: Annotated[
        str | None,
        option("Show only the sentences that match, and mark the matches.", metavar="PATTERN"),
    ] = None,
    plain: Annotated[bool, option("Draw black on white.", "--plain")] = False,
    no_tags: Annotated[bool, option("Hide the words' tags.", "--no-tags")] = False,
    roof: Annotated[
        str | None, option("Draw the phrases that match as triangles.", metavar="PATTERN")
    ] = None,
    arcs: Annotated[bool, option("Draw the dependencies between the words.", "--arcs")] = False,
    sentence: Annotated[int | None, option("Show only this sentence.", min=1)] = None,
    max_sentences: Annotated[int, option("Show at most this many.", min=1)] = 500,
    heads: Annotated[
        bool, option("Add the heads' ranking, attention and trees.", "--heads")
    ] = False,
    head: Annotated[str | None, option("Open --heads on this head.", metavar="LAYER,HEAD")] = None,
    reading: Reading,
    dialect: options.Dialect = None,
    parser: ParserOptions,
) -> None:
    """Draw trees: in the terminal, as a page to explore, as a picture or as LaTeX."""
    from ..render.style import Style
    from ..runs.view import View

    if head and not re.fullmatch(r"\d{1,4} *, *\d{1,4}", head):
        raise ConfigError(f"--head takes a layer and a head, counted from 0, as in 7,10: {head!r}.")
    layer, _, number = (head or "").partition(",")
    wanted = range(sentence - 1, sentence) if sentence else range(max_sentences)
    shown = View(
        source=source,
        gold=gold,
        wanted=wanted,
        reading=replace(reading, dialect=dialect),
        options=parser,
        pattern=search,
        style=Style(plain=plain, tags=not no_tags, roof=roof, arcs=arcs),
        with_attention=heads or bool(head),
        head=(int(layer), int(number)) if head else None,
    )
    shown.draw(output, picture)
    if shown.has_more and not sentence:
        print(f"Drew {shown.extent()}. See --max-sentences.", file=sys.stderr)
