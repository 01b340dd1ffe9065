"""`headsup view`."""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..corpus.plain import Lines
from ..corpus.reading import Reading, display_name
from ..errors import ConfigError, InputError
from ..io.files import write_text
from ..runs import inputs
from . import options

if TYPE_CHECKING:
    from ..render.page import Entry
    from ..runs.viewing import Viewed


class Picture(StrEnum):
    html = "html"
    svg = "svg"
    forest = "forest"
    text = "text"


_SUFFIXES = {".svg": Picture.svg, ".tex": Picture.forest, ".txt": Picture.text}
_SUFFIXES |= dict.fromkeys([".html", ".htm"], Picture.html)


def view(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[INPUT]", help="Text to parse, as `parse` reads it, or bracketed trees."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .html, .svg, .tex or .txt file.")
    ] = None,
    picture: Annotated[
        Picture | None, typer.Option("--format", help="Default: by suffix, else text.")
    ] = None,
    gold: Annotated[
        Path | None, typer.Option(help="Trees to compare with. Without INPUT, parse their words.")
    ] = None,
    sentence: Annotated[int | None, typer.Option(min=1, help="Show only this sentence.")] = None,
    max_sentences: Annotated[int, typer.Option(min=1, help="Show at most this many.")] = 500,
    heads: Annotated[
        bool, typer.Option("--heads", help="Add the heads' ranking, attention and trees.")
    ] = False,
    head: Annotated[
        str | None, typer.Option(metavar="LAYER,HEAD", help="Open --heads on this head.")
    ] = None,
    input_format: inputs.FormatOption = None,
    lines: inputs.LinesOption = Lines.auto,
    field: inputs.FieldOption = "text",
    encoding: options.EncodingOption = None,
    dialect: options.DialectOption = None,
    pipeline: options.PipelineOption = None,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    method: options.MethodOption = None,
    k: options.KOption = None,
    ranking: options.RankingOption = None,
    min_confidence: options.MinConfidenceOption = None,
    int8: options.Int8Option = False,
    gpu: options.GpuOption = False,
) -> None:
    """Draw trees: in the terminal, as a page to explore, as SVG or as LaTeX."""
    from ..render.page import to_page
    from ..runs.parsing import writing_to
    from ..runs.viewing import Viewed

    if source is None and gold is None:
        raise ConfigError("Give INPUT, or --gold FILE, or both.")
    picture = picture or (_SUFFIXES.get(output.suffix.lower()) if output else Picture.text)
    if picture is None:
        raise ConfigError("End --output in .html, .svg, .tex or .txt, or give --format.")
    if (heads or head or gold) and picture is not Picture.html:
        raise ConfigError("--heads and --gold are for the page. Give --output page.html.")
    if head and not re.fullmatch(r"\d{1,4} *, *\d{1,4}", head):
        raise ConfigError(f"--head takes a layer and a head, counted from 0, as in 7,10: {head!r}.")
    for read in filter(None, (source, gold)):
        inputs.check_apart(str(read), output)

    viewed = Viewed(
        Reading(input_format, lines, field, encoding),
        dialect,
        {
            **{"pipeline": pipeline, "lang": lang, "ranking": ranking, "gpu": gpu, "int8": int8},
            **{"encoder": encoder, "method": method, "k": k, "min_confidence": min_confidence},
        },
    )
    name = display_name(source or str(gold))
    wanted = range(sentence - 1, sentence) if sentence else range(max_sentences)
    entries = viewed.entries(source, gold, wanted)
    if not entries:
        raise InputError(
            name, f"there is no sentence {sentence}." if sentence else "it has no text."
        )
    is_cut = viewed.has_more and not sentence
    if picture is Picture.html:
        probe = _probe(viewed, entries, head) if heads or head else None
        drawn = to_page(
            entries,
            title=Path(name).name or name,
            note=f"The first {len(entries):,} sentences. " * is_cut + viewed.origin,
            first=wanted.start + 1,
            language=viewed.language,
            heads=probe,
        )
    else:
        drawn = _drawing(picture, entries)

    with writing_to(output or "standard output"):
        if output is None:
            sys.stdout.write(drawn)
        else:
            write_text(output, drawn)
    if is_cut:
        print(f"Drew the first {len(entries):,} sentences. See --max-sentences.", file=sys.stderr)


def _drawing(picture: Picture, entries: list["Entry"]) -> str:
    from ..render.forest import to_forest
    from ..render.svg import to_svg
    from ..render.terminal import to_text

    trees = [entry.tree for entry in entries]
    if picture is Picture.svg:
        return to_svg(trees)
    return "\n".join(
        to_forest(t) if picture is Picture.forest else to_text(t) + "\n" for t in trees
    )


def _probe(viewed: "Viewed", entries: list["Entry"], head: str | None) -> dict[str, Any]:
    from ..render.heads import heads_view

    _, parser = viewed.pipeline(tokenised=True)
    if parser.ranking is None:
        raise ConfigError("This encoder has no ranking. Make one with `headsup rank`.")
    layer, _, number = (head or "").partition(",")
    # A heading of one word has no tree to show.
    sentence = next((e.sentence for e in entries if len(e.sentence.words) > 1), entries[0].sentence)
    k = len(parser.ranking.best(parser.settings.k))
    chosen = (int(layer), int(number)) if head else None
    return heads_view(parser.ranking, k, parser.encoder, sentence, chosen)
