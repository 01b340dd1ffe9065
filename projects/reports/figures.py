"""What the scripts that score labelled trees share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from projects.reports.markdown_tables import grid_table, titled_tables
from spacy_headsup.evaluation.labelled import checked_nodes
from spacy_headsup.io.outputs import write_output
from spacy_headsup.trees import GoldTree, Tree

BANDS = 0.0, 0.65, 0.75, 0.85, 0.95, 0.99, 1.01


def right_by_confidence(trees: Sequence[Tree], gold: Sequence[GoldTree]) -> dict[str, str]:
    nodes = [checked for pair in zip(trees, gold, strict=True) for checked in checked_nodes(*pair)]
    bands = np.digitize([node.confidence for node, _ in nodes], BANDS) - 1
    right = np.array([is_right for _, is_right in nodes])
    return {
        f"{BANDS[band]:g} to {min(BANDS[band + 1], 1):g}": (
            f"{100 * right[bands == band].mean():.1f} of {sum(bands == band):,}"
        )
        for band in np.unique(bands)
    }


def write_table(output: Path, table: dict) -> None:
    write_output(output, text := grid_table(table))
    print(text)


def write_tables(output: Path, by_title: dict[str, dict]) -> None:
    write_output(output, text := titled_tables(by_title))
    print(text)
