"""Check the measures of complexity against those of the gold trees of MASC's test files."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from projects.reports.figures import write_table
from projects.reports.sentences import masc_files
from projects.steps import run_script
from spacy_headsup.queries.complexity import FINER_RATIOS, RATIOS, Tally
from spacy_headsup.runs import ParserOptions, Reading, measure_corpus
from spacy_headsup.trees import GoldTree


def correlations(files: Sequence[Sequence[GoldTree]], method: str) -> dict[str, str]:
    """The parser is given each gold sentence as raw text, on a line of its own.

    One unusual file can decide a correlation, so the mean error stands beside it.
    """
    gold = [Tally() for _ in files]
    with tempfile.TemporaryDirectory() as folder:
        for number, (trees, tally) in enumerate(zip(files, gold, strict=True)):
            lines = "".join(f"{tree.sentence.text}\n" for tree in trees)
            Path(folder, f"{number:03}.txt").write_text(lines, "utf-8")
            for tree in trees:
                tally.add(tree.tree)
        reading, parser = Reading(lines="sentence"), ParserOptions(method=method)
        ours = list(measure_corpus(folder, parser=parser, reading=reading))
    wanted, found = [tally.measures() for tally in gold], {}
    # Gold brackets have no arcs to check the distances against.
    finer = [name for name in FINER_RATIOS if name != "mean_dependency_distance"]
    for name in (*RATIOS, "mean_depth", "yngve", "frazier", *finer):
        both = np.array([[row[name] for row in rows] for rows in (ours, wanted)])
        error = np.abs(both[0] - both[1]).mean() / both[1].mean()
        found[name] = f"{np.corrcoef(both)[0, 1]:.3f} ({error:.0%})"
    return found


def main(data: Path, output: Path) -> None:
    files = [trees for _, trees in masc_files(data)]
    by_method = {method: correlations(files, method) for method in ("refined", "small")}
    by_measure = {
        f"`{name}`": {f"`{method}`": found[name] for method, found in by_method.items()}
        for name in by_method["small"]
    }
    write_table(output, by_measure)


if __name__ == "__main__":
    run_script(main)
