"""A tree in LaTeX, for the `forest` package."""

import re
from itertools import count

from ..trees import Node, Tree
from .layout import Found, check_size, shown_label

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


def _content(text: str) -> str:
    """Escape for TeX. The braces keep forest from reading brackets, commas and `=`."""
    escaped = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).translate(_ESCAPES)
    return "{" + re.sub(r"(?<=-)(?=-)", "{}", escaped) + "}"  # TeX would make "--" a dash.


def to_forest(tree: Tree, found: Found | None = None) -> str:
    """What a search has `found` gets a frame."""
    check_size(tree)
    nodes, words = found or Found()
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
            word = f"[{_content(tree.tokens[event])}{_WORD}{_FRAME * (event in words)}]"
            tag = shown_label(tree.tags[event])
            lines.append("  " * depth + (f"[{_content(tag)} {word}]" if tag else word))
    return "\n".join([*lines, r"\end{forest}", ""])
