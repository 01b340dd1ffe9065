"""A grammar's pictures: Figures 2, 3 and 4 of Li et al. 2020."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ..evaluation.many_to_one import Alignment
from ..trees import Tree
from .pictures import to_svg

_CELL_INCHES = 0.24
_OTHER = "other"
_MAPPED_LABEL = re.compile(r'(<text class="(?:label|tag)"[^>]*>N?T-\d+)→([^<]*)')
# Labels are the user's: a "$" in one is not mathematics. Text stays text, so that the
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
        return _figure_svg(figure)


def mapped_tree_svg(tree: Tree, mapping: Mapping[str, str], gold: Tree) -> str:
    """Draw the gold tree above the grammar's, with each symbol's mapped label in red."""

    def mapped(symbol: str) -> str:
        return f"{symbol}→{mapping[symbol]}" if symbol in mapping else symbol

    nodes = tuple(node._replace(label=mapped(node.label)) for node in tree.nodes)
    svg = to_svg([gold, replace(tree, nodes=nodes, tags=tuple(map(mapped, tree.tags)))])
    return _MAPPED_LABEL.sub(r'\1 <tspan fill="#c00000">\2</tspan>', svg)


def _figure_svg(figure: Figure) -> str:
    output = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts may have it
        figure.savefig(output, format="svg", bbox_inches="tight", metadata={"Date": None})
    return output.getvalue()
