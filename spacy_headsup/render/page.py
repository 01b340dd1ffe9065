"""One self-contained HTML page of sentences and their trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from ..evaluation import score_trees
from ..trees import GoldTree, Sentence, Span, Tree
from ..trees.tree import span_within
from ..trees.treebank import MIN_SCORED_WORDS
from .layout import is_right_to_left
from .svg import interactive_svg


@dataclass(frozen=True)
class Entry:
    sentence: Sentence
    tree: Tree
    # Its tokens are the tree's, with or without punctuation.
    gold: GoldTree | None = None


def to_page(
    entries: Sequence[Entry],
    *,
    title: str,
    note: str = "",
    first: int = 1,
    language: str = "",
    heads: dict[str, Any] | None = None,
) -> str:
    """Return the page. `heads` is what `heads.heads_view` returns."""
    assets = jinja2.FileSystemLoader(Path(__file__).parent / "assets")
    environment = jinja2.Environment(
        loader=assets, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    scored = [
        (e.tree, e.gold) for e in entries if e.gold and len(e.gold.scored) >= MIN_SCORED_WORDS
    ]
    return environment.get_template("page.html").render(
        title=title,
        note=note,
        language=language,
        sentences=[_card(entry, number) for number, entry in enumerate(entries, first)],
        scores=score_trees(*zip(*scored, strict=True)) if scored else None,
        has_confidence=any(n.confidence < 1 for entry in entries for n in entry.tree.nodes),
        heads=heads,
    )


def _scored_spans(tree: Tree, gold: GoldTree) -> dict[Span, Span]:
    """Map each span that F1 counts to its span over the gold words."""
    has_punctuation = len(tree) == len(gold.tree)
    words = [at for at in range(len(tree)) if not has_punctuation or gold.is_scored[at]]
    spans = {node.span: span_within(words, node.span) for node in tree.nodes}
    return {span: (a, b) for span, (a, b) in spans.items() if 1 < b - a < len(words)}


def _card(entry: Entry, number: int) -> dict[str, Any]:
    sentence, gold = entry.sentence, entry.gold
    card: dict[str, Any] = {
        "number": number,
        "tokens": list(zip(sentence.tokens, sentence.spaces, strict=True)),
        "side": "rtl" if is_right_to_left(sentence.tokens) else "ltr",
    }
    marks = None
    if gold is not None:
        guessed, wanted = _scored_spans(entry.tree, gold), _scored_spans(gold.tree, gold)
        ours, theirs = set(guessed.values()), set(wanted.values())
        marks = {span: "correct" if s in theirs else "extra" for span, s in guessed.items()}
        gold_marks = {span: "correct" if s in ours else "missed" for span, s in wanted.items()}
        card["gold"] = interactive_svg(gold.tree, f"Gold tree {number}", gold_marks)
        card["counts"] = {
            "correct": len(ours & theirs),
            "extra": len(ours - theirs),
            "missed": len(theirs - ours),
        }
    return {**card, "svg": interactive_svg(entry.tree, f"Tree {number}", marks)}
