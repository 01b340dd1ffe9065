"""Line plots for the results: ranking curves and learning curves."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from spacy_headsup.io.outputs import write_output

_SCORE_COLOUR, _F1_COLOUR, _K_COLOUR = "#0072b2", "#d55e00", "#009e73"


def _save(figure: Figure, path: Path) -> None:
    output, kind = io.BytesIO(), path.suffix[1:]
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "headsup"}):
        figure.savefig(output, format=kind, metadata={"Date": None} if kind == "svg" else None)
    write_output(path, output.getvalue())


def plot_ranking_curves(curves: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """Draw a panel for each encoder: its sorted `scores`, its `f1` at each `k`, and `dynamic_k`."""
    figure = Figure(figsize=(4 * max(len(curves), 1), 3.2), layout="constrained")
    for number, (encoder, curve) in enumerate(curves.items(), 1):
        left = figure.add_subplot(1, len(curves), number)
        left.plot(range(1, len(curve["scores"]) + 1), curve["scores"], color=_SCORE_COLOUR)
        left.axvline(curve["dynamic_k"], color=_K_COLOUR, linestyle="--")
        left.set_title(
            f"{encoder} (dynamic K = {curve['dynamic_k']})", fontsize=10, parse_math=False
        )
        left.set_xlabel("K")
        left.set_ylabel("Ranking score of the Kth head", color=_SCORE_COLOUR)
        right = left.twinx()
        right.plot(curve["k"], curve["f1"], color=_F1_COLOUR, marker="o", markersize=3)
        right.set_ylabel("Sentence F1 of the top K", color=_F1_COLOUR)
    _save(figure, path)


def plot_learning_curves(curves: Mapping[str, Mapping[int, float]], path: Path) -> None:
    """Draw each treebank's labelled F1 against the number of gold trees that were learned from."""
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.add_subplot()
    sizes = sorted({size for curve in curves.values() for size in curve})
    for (name, curve), marker in zip(curves.items(), "osD^vP*X" * len(curves), strict=False):
        axes.plot(
            [sizes.index(size) for size in curve], [*curve.values()], marker=marker, label=name
        )
    axes.set_xticks(range(len(sizes)), list(map(str, sizes)))
    axes.set(xlabel="Gold trees given to learn", ylabel="Labelled F1")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    _save(figure, path)
