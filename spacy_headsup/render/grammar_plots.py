"""A grammar's pictures: Figures 2, 3 and 4 of Li et al. 2020."""

import io
import unicodedata
import warnings
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate, pairwise

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluation.many_to_one import Alignment
from ..trees import Node, Tree
from ..trees.tree import WORD_TAG

_CELL_INCHES = 0.24
_CHARACTER_INCHES, _LEVEL_INCHES = 0.08, 0.42
_MIN_CHARACTERS = 5
_OTHER = "other"
# Words and labels are the user's: a "$" in one is not mathematics. Text stays text, so that the
# viewer's fonts draw it, and a fixed salt makes the file the same each time.
_STYLE = matplotlib.RcParams(
    {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "", "font.size": 8}
)


def alignment_svg(alignment: Alignment, title: str, *, labels: int, precision: bool = False) -> str:
    """Draw each symbol's shares of the `labels` commonest gold labels, a row for each symbol.

    With `precision`, a last column has the share of the symbol's spans that are gold constituents.
    """
    totals = sum(alignment.counts.values(), Counter[str]())
    columns = [label for label, _ in totals.most_common(labels)]
    place = {label: number for number, label in enumerate(columns)}
    mapping = alignment.mapping()
    # Sorted by their mapped label, the symbols make a staircase.
    symbols = sorted(
        mapping, key=lambda s: (place.get(mapping[s], labels), -alignment.occurrences[s], s)
    )
    columns += [_OTHER] * (len(totals) > labels)
    shares = np.zeros((max(len(symbols), 1), max(len(columns) + precision, 1)))
    for row, symbol in enumerate(symbols):
        met = alignment.counts[symbol]
        for label, count in met.items():
            shares[row, place.get(label, labels)] += 100 * count / met.total()
        if precision:
            shares[row, -1] = alignment.precision(symbol)
    columns += ["precision"] * precision

    with matplotlib.rc_context(_STYLE):
        height, width = (_CELL_INCHES * cells for cells in shares.shape)
        figure = Figure(figsize=(width, height))
        axes = figure.add_axes((0, 0, 1, 1))
        mesh = axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=100, edgecolors="white", lw=0.5)
        axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90)
        names = [f"{symbol} ({alignment.occurrences[symbol]:,})" for symbol in symbols]
        axes.set_yticks(np.arange(len(symbols)) + 0.5, names)
        axes.invert_yaxis()
        axes.xaxis.tick_top()
        axes.tick_params(length=0)
        axes.set_ylabel("Symbol (uses)")
        axes.set_title(title, fontsize=11)
        if precision:
            axes.axvline(len(columns) - 1, color="black", linewidth=1)
        tall = min(2 / height, 1)
        bar = figure.add_axes((1 + 0.15 / width, 1 - tall, 0.12 / width, tall))
        figure.colorbar(mesh, cax=bar, label="% of the row")
        return _to_svg(figure)


def mapped_tree_svg(tree: Tree, mapping: Mapping[str, str], gold: Tree) -> str:
    """Draw the gold tree beside the grammar's, with each symbol's mapped label in red."""
    widths = [
        max(_MIN_CHARACTERS, len(tag), _characters(token)) + 1.5
        for token, tag in zip(gold.tokens, gold.tags, strict=True)
    ]
    edges = [0.0, *accumulate(widths)]
    centres = [(left + right) / 2 for left, right in pairwise(edges)]
    with matplotlib.rc_context(_STYLE):
        figure = Figure()
        left, right = figure.subplots(1, 2, sharey=True)
        figure.subplots_adjust(0, 0, 1, 1, wspace=0.05)
        top = max(_draw_tree(left, gold, {}, centres), _draw_tree(right, tree, mapping, centres))
        for axes, title in ((left, "Gold"), (right, "The grammar's parse")):
            axes.set(xlim=(0, edges[-1]), ylim=(-0.3, top + 0.5), title=title)
            axes.axis("off")
        figure.set_size_inches(2.05 * edges[-1] * _CHARACTER_INCHES, (top + 0.8) * _LEVEL_INCHES)
        return _to_svg(figure)


def _draw_tree(axes: Axes, tree: Tree, mapping: Mapping[str, str], centres: list[float]) -> int:
    """Draw the words on level 0 and each node above its highest child. Return the root's level."""

    def draw(name: str, children: list[tuple[float, int]]) -> tuple[float, int]:
        x, level = (children[0][0] + children[-1][0]) / 2, 1 + max(y for _, y in children)
        axes.text(x, level + 0.14, name, ha="center", va="center")
        if name in mapping:
            axes.text(x, level - 0.14, mapping[name], ha="center", va="center", color="#c00")
        bottom = level - (0.32 if name in mapping else 0.04)
        for child_x, y in children:
            # Straight down below the fork, so that no line runs through another node's label.
            heights = [bottom, level - 0.62, y + 0.32]
            axes.plot([x, child_x, child_x], heights, color="#888", linewidth=0.7)
        return x, level

    open_nodes: list[tuple[str, list[tuple[float, int]]]] = [("", [])]
    for event in tree.walk():
        if isinstance(event, Node):
            open_nodes.append((event.label, []))
            continue
        if event is None:
            place = draw(*open_nodes.pop())
        else:
            place = centres[event], 0
            axes.text(*place, _printable(tree.tokens[event]), ha="center", fontsize=9)
            if tree.tags[event] != WORD_TAG:
                place = draw(tree.tags[event], [place])
        open_nodes[-1][1].append(place)
    return open_nodes[0][1][0][1]


def _characters(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _printable(text: str) -> str:
    # XML has no way to hold a control character.
    return "".join(character if character.isprintable() else " " for character in text)


def _to_svg(figure: Figure) -> str:
    output = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts may have it
        figure.savefig(output, format="svg", bbox_inches="tight", metadata={"Date": None})
    return output.getvalue()
