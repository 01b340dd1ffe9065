"""One self-contained HTML page of sentences and their trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from ..evaluation import score_trees
from ..languages.codes import UNKNOWN
from ..trees import GoldTree, Sentence, Tree
from ..trees.relations import has_relations
from ..trees.treebank import MIN_SCORED_WORDS
from .arcs import arcs_svg
from .comparing import compared, counted
from .layout import Found, is_right_to_left
from .style import USUAL, Style
from .svg import interactive_svg


@dataclass(frozen=True)
class Entry:
    sentence: Sentence
    tree: Tree
    # Its tokens are the tree's, with or without punctuation.
    gold: GoldTree | None = None
    found: Found = Found()  # noqa: RUF009
    # Its number in the input, where the page leaves some sentences out.
    number: int | None = None
    # Its code, where it may differ from the page's.
    language: str = ""


@cache
def template(name: str) -> jinja2.Template:
    assets = jinja2.FileSystemLoader(Path(__file__).parent / "assets")
    options: dict[str, Any] = {"trim_blocks": True, "lstrip_blocks": True}
    return jinja2.Environment(loader=assets, autoescape=True, **options).get_template(name)


def to_page(
    entries: Sequence[Entry],
    *,
    title: str,
    note: str = "",
    first: int = 1,
    language: str = "",
    attention: dict[str, Any] | None = None,
    has_confidence: bool = False,
    style: Style = USUAL,
) -> str:
    """Return the page. `attention` is what `attention_view` returns."""
    has_confidence |= any(node.confidence < 1 for entry in entries for node in entry.tree.nodes)
    scored = [
        (e.tree, e.gold) for e in entries if e.gold and len(e.gold.scored) >= MIN_SCORED_WORDS
    ]
    return template("page.html").render(
        title=title,
        note=note,
        language="" if language == UNKNOWN else language,
        cards=to_cards(entries, style, first, language, has_confidence),
        is_plain=style.plain,
        scores=score_trees(*zip(*scored, strict=True)) if scored else None,
        has_confidence=has_confidence,
        attention=attention,
    )


def to_cards(
    entries: Sequence[Entry],
    style: Style = USUAL,
    first: int = 1,
    language: str = "",
    has_confidence: bool = False,
) -> str:
    """Return a card for each sentence. Its arcs go under its tree, if the style asks for them."""
    cards = [
        _card(entry, entry.number or number, has_confidence, entry.language or language, style)
        for number, entry in enumerate(entries, first)
    ]
    return template("cards.html").render(sentences=cards)


def _card(
    entry: Entry, number: int, has_confidence: bool, language: str, style: Style
) -> dict[str, Any]:
    sentence, gold, found = entry.sentence, entry.gold, entry.found
    spans = (range(*entry.tree.nodes[at].span) for at in found.nodes)
    card: dict[str, Any] = {
        "number": number,
        "language": "" if language == UNKNOWN else language,
        "tokens": list(zip(sentence.tokens, sentence.spaces, strict=True)),
        "side": "rtl" if is_right_to_left(sentence.tokens) else "ltr",
        "matched": {*found.words}.union(*spans),
    }
    if style.arcs and has_relations(entry.tree):
        card["arcs"] = arcs_svg(entry.tree, f"Arcs {number}", style, found)
    tree, marks = entry.tree, None
    if gold is not None:
        (tree, marks), (gold_tree, gold_marks) = both = compared(entry.tree, gold)
        card["gold"] = interactive_svg(gold_tree, f"Gold tree {number}", gold_marks, style=style)
        card["counts"] = counted(*both)
        if len(gold.scored) >= MIN_SCORED_WORDS:
            card["f1"] = score_trees([entry.tree], [gold]).sentence_f1
    svg = interactive_svg(tree, f"Tree {number}", marks, has_confidence, found, style)
    return {**card, "svg": svg}
