"""A tree in LaTeX, for the `forest` package, and its arcs for `tikz-dependency`."""

import re
from itertools import count

from ..trees import Node, Tree
from ..trees.relations import rooted_arcs
from .layout import Found, shown_label
from .style import USUAL, Style

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_"},
        "{": r"\{",
        "}": r"\}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)
_WORD, _FRAME = ", tier=word", ", draw"
# The style `roof` would need forest's linguistics library in the user's preamble.
_ROOF = (
    r", edge path={\noexpand\path[\forestoption{edge}]"
    " (.north west)--(!u.parent anchor)--(.north east)--cycle;}"
)


def _content(text: str) -> str:
    """Escape for TeX. The braces keep forest from reading brackets, commas and `=`."""
    escaped = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).translate(_ESCAPES)
    return "{" + re.sub(r"(?<=-)(?=-)", "{}", escaped) + "}"  # TeX would make "--" a dash.


def to_forest(tree: Tree, found: Found | None = None, style: Style = USUAL) -> str:
    """What a search has `found` gets a frame."""
    shown = style.shown(tree, found)
    tree, (nodes, words) = shown.tree, shown.found
    roofed = {tree.nodes[at].start for at in shown.roofs}
    numbers = count()
    lines = [
        r"\begin{forest}",
        "for tree={parent anchor=south, child anchor=north, l=0, l sep=3mm}",
    ]
    depth = 0
    for event in tree.walk():
        if event is None:
            depth -= 1
            lines[-1] += "]"
        elif isinstance(event, Node):
            label, frame = shown_label(event.label), _FRAME * (next(numbers) in nodes)
            lines.append(
                f"{'  ' * depth}[{_content(label) + frame if label else frame or ', coordinate'}"
            )
            depth += 1
        else:
            options = _WORD + _FRAME * (event in words) + _ROOF * (event in roofed)
            word = f"[{_content(tree.tokens[event])}{options}]"
            tag = shown_label(tree.tags[event])
            lines.append("  " * depth + (f"[{_content(tag)} {word}]" if tag else word))
    return "\n".join([*lines, r"\end{forest}", ""])


def to_dependency(tree: Tree, style: Style = USUAL) -> str:
    """Return the arcs, for the `tikz-dependency` package."""
    arcs = rooted_arcs(tree)
    tags = [shown_label(tag) * style.tags for tag in tree.tags]
    rows = [r" \& ".join(map(_cell, row)) + r" \\" for row in (tree.tokens, tags) if any(row)]
    edges = [
        rf"\deproot{{{word}}}{_content(relation)}"
        if head is None
        else rf"\depedge{{{head + 1}}}{{{word}}}{_content(relation)}"
        for word, (head, relation) in enumerate(zip(arcs.heads, arcs.relations, strict=True), 1)
    ]
    words = r"\begin{deptext}[column sep=1em]", *rows, r"\end{deptext}"
    return "\n".join([r"\begin{dependency}", *words, *edges, r"\end{dependency}", ""])


def _cell(text: str) -> str:
    """In a `deptext`, the usual escape of an ampersand parts the columns."""
    return _content(text).replace(r"\&", r"\symbol{38}")
