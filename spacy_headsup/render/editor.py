"""The editor's page, its view of a sentence, and its plot."""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from ..trees import Sentence, Span, Tree
from ..trees.dialects import category, functions_of
from .layout import is_right_to_left
from .page import template
from .svg import interactive_svg

_PLOTTED, _MEAN_OF = 300, 10
_WIDTH, _HEIGHT = 600, 90


def editor_page(title: str, language: str, nonce: str) -> str:
    return template("editor.html").render(title=title, language=language, nonce=nonce)


def sentence_view(sentence: Sentence, tree: Tree, chosen: Mapping[Span, Any]) -> dict[str, Any]:
    marks = {at: "yours" for at, node in enumerate(tree.nodes) if node.span in chosen}
    return {
        "tokens": sentence.tokens,
        "spaces": sentence.spaces,
        "tags": tree.tags,
        "nodes": [
            {
                "start": node.start,
                "end": node.end,
                "label": node.label,
                "category": category(node.label),
                "roles": functions_of(node.label),
            }
            for node in tree.nodes
        ],
        "side": "rtl" if is_right_to_left(sentence.tokens) else "ltr",
        "svg": interactive_svg(tree, "The tree", marks),
    }


def corrections_plot(counts: Sequence[int], lessons: Sequence[int]) -> str:
    """Draw a bar for each of the last sentences, their running mean, and a line at each lesson."""
    if not counts:
        return ""
    first = max(len(counts) - _PLOTTED, 0)
    top, step = max(*counts[first:], 5), _WIDTH / max(len(counts) - first, 30)

    def point(at: float, value: float) -> tuple[float, float]:
        return round((at - first) * step, 1), round(_HEIGHT * (1 - value / top), 1)

    shown = range(first, len(counts))
    means = [mean(counts[max(at + 1 - _MEAN_OF, 0) : at + 1]) for at in shown]
    return template("corrections.html").render(
        width=_WIDTH,
        height=_HEIGHT,
        step=step,
        top=top,
        bars=[(*point(at, counts[at]), at + 1, counts[at]) for at in shown],
        means=[point(at + 0.5, mean) for at, mean in zip(shown, means, strict=True)],
        lessons=[point(at, 0)[0] for at in lessons if at > first],
        mean=means[-1],
        mean_of=_MEAN_OF,
    )
