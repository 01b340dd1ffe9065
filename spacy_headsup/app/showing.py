"""The page, and a part of an answer as HTML for it."""

import csv
import io
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import jinja2
import pydantic

from ..formats.kinds import Picture, Unit
from ..formats.matches import Match
from ..languages.codes import ENGLISH, SERVED
from ..processing.given_trees import entry_of
from ..queries.complexity import Tally
from ..render.layout import is_right_to_left
from ..render.page import Entry, template, to_cards
from ..render.pictures import picture
from ..render.style import Style
from ..trees.relations import has_relations
from .examples import EXAMPLES, SAMPLE
from .questions import FOLDER, MAX_PASTED_CHARS, Answer, Question, command_line
from .uploads import MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES

TREES_A_PAGE, ROWS_A_PAGE = 20, 100
_CONTEXT_CHARS = 60
_NUMBER, _DECIMAL = re.compile(r"[-\d.]*"), re.compile(r"\d+\.\d+")
_MEASURES = list(Tally().measures())
_RATES = {*_MEASURES, "per_thousand_words"}
FORMS = {
    Picture.png: "PNG",
    Picture.svg: "SVG",
    Picture.pdf: "PDF",
    Picture.forest: "LaTeX",
}


class Look(pydantic.BaseModel):
    """How an answer is shown. To change this takes no new work."""

    page: int = pydantic.Field(0, ge=0)
    plotted: str = "words_per_t_unit"
    arcs: bool = False
    tags: bool = True
    roof: str = ""
    plain: bool = False
    # Of a picture to download.
    form: Literal["png", "svg", "pdf", "forest"] = "png"

    def style(self, *, plain: bool = False) -> Style:
        return Style(plain=plain, tags=self.tags, roof=self.roof.strip() or None, arcs=self.arcs)

    def options(self) -> list[str]:
        flags = {"--plain": self.plain, "--no-tags": not self.tags, "--arcs": self.arcs}
        roof = ["--roof", self.roof.strip()] * bool(self.roof.strip())
        return [*(flag for flag, is_given in flags.items() if is_given), *roof]


@cache
def _template(name: str) -> jinja2.Template:
    shared = template("page.css").environment
    assert shared.loader
    assets = jinja2.FileSystemLoader(Path(__file__).parent / "assets")
    return shared.overlay(loader=jinja2.ChoiceLoader([assets, shared.loader])).get_template(name)


def app_page(nonce: str, *, is_light: bool) -> str:
    limits = {
        "fileBytes": MAX_FILE_BYTES,
        "totalBytes": MAX_TOTAL_BYTES,
        "files": MAX_FILES,
        "chars": MAX_PASTED_CHARS,
    }
    return _template("app.html").render(
        nonce=nonce,
        is_light=is_light,
        limits=limits,
        languages=sorted(SERVED),
        examples=EXAMPLES,
        sample=SAMPLE,
    )


def _entry(answer: Answer, number: int) -> Entry:
    within, sentence, matches = answer.sentences[number]
    places = [match.hit.node for match in matches]
    return entry_of(within, sentence, places, number, answer.is_uncleaned)


def tree_picture(answer: Answer, number: int, look: Look) -> bytes:
    entry, style = _entry(answer, number), look.style(plain=look.plain)
    is_parsed = answer.sentences[number].within.is_parsed
    return picture([entry.tree], look.form, style, [entry.found], is_parsed)


def answer_html(question: Question, answer: Answer, look: Look) -> str:
    shown = question.show if question.view == "search" else question.view
    matches = [match for searched in answer.sentences.values() for match in searched.matches]
    command = [*answer.command, "--output", answer.table_name]
    if shown == "trees":
        page = _page_of_trees(answer, look)
        options = look.model_copy(update={"arcs": False}).options()
        first = ["--sentence", str(page["first"] + 1)]
        command = [*answer.command, *first, *options, "--output", "tree.png"]
    elif shown == "concordance":
        page = _page_of(matches, ROWS_A_PAGE, look)
        page["rows"] = list(map(_in_context, page["rows"]))
    else:
        page = _page_of_table(question, answer.table, look)
    return _template("answer.html").render(
        **page,
        question=question,
        answer=answer,
        look=look,
        shown=shown,
        matches=len(matches),
        forms=FORMS,
        command=command_line(command),
        folder=FOLDER * (FOLDER in command),
    )


def _page_of(every: Sequence[Any], size: int, look: Look) -> dict[str, Any]:
    first = min(look.page, max(len(every) - 1, 0) // size) * size
    return {"rows": every[first : first + size], "first": first, "size": size, "total": len(every)}


def _page_of_trees(answer: Answer, look: Look) -> dict[str, Any]:
    page = _page_of(list(answer.sentences.items()), TREES_A_PAGE, look)
    entries = [_entry(answer, number) for number, _ in page["rows"]]
    with_arcs = [look.arcs and has_relations(entry.tree) for entry in entries]
    return page | {"cards": to_cards(entries, look.style()), "with_arcs": with_arcs}


def _page_of_table(question: Question, table: bytes, look: Look) -> dict[str, Any]:
    """The command's own file is read, so the page cannot differ from the download."""
    csv.field_size_limit(max(csv.field_size_limit(), len(table)))
    header, *every = csv.reader(io.StringIO(table.decode("utf-8-sig"), newline=""))
    rows = (page := _page_of(every, ROWS_A_PAGE, look))["rows"]
    if question.view == "clauses":
        return page | {"rows": [dict(zip(header, row, strict=True)) for row in rows]}
    if question.view == "measures" and question.by is Unit.file and len(every) > 1:
        page["plot"] = _plot(header, every, look.plotted)
    return page | {
        "header": header,
        "numeric": [all(map(_NUMBER.fullmatch, cells)) for cells in zip(*rows, strict=True)],
        "rows": [list(map(_shortened, header, row)) for row in rows],
    }


def _shortened(name: str, cell: str) -> str:
    """Two decimals are easier to compare. The download has them all."""
    return f"{float(cell):.2f}" if name in _RATES and _DECIMAL.fullmatch(cell) else cell


def _in_context(match: Match) -> dict[str, Any]:
    text, (start, end) = match.within.record.text, match.characters()
    first, last = match.sentence.characters()
    before, after = text[first:start], text[end:last]
    if len(before) > _CONTEXT_CHARS:
        before = "…" + before[-_CONTEXT_CHARS:].split(" ", 1)[-1]
    if len(after) > _CONTEXT_CHARS:
        after = after[:_CONTEXT_CHARS].rsplit(" ", 1)[0] + "…"
    return {
        "before": before,
        "text": match.text(),
        "after": after,
        "side": "rtl" if is_right_to_left(match.sentence.tree.tokens) else "ltr",
        "place": match.within.place,
    }


def _plot(header: list[str], rows: Sequence[list[str]], wanted: str) -> dict[str, Any]:
    """A bar for each file, the longest first. A file without the measure has none."""
    usable = [name for name in _MEASURES if any(row[header.index(name)] for row in rows)]
    column = header.index(name := wanted if wanted in usable else usable[0])
    bars = [(row[0], float(row[column])) for row in rows if row[column]]
    return {
        "names": usable,
        "name": name,
        "bars": sorted(bars, key=lambda bar: -bar[1]),
        "has_other_rules": len(
            {row[header.index("language")] == ENGLISH for row in rows if row[column]}
        )
        > 1,
        "top": max((value for _, value in bars), default=0) or 1,
    }
