"""Check the sentence splitter and the measures of complexity on MASC's test files.

They need to know the file that each tree is from. DATA/en_masc/split.tsv says that: it has a row
for each file, in the order of the trees, with the columns split, mode and trees (their number).
"""

import csv
import tempfile
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from importlib.util import find_spec
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
import spacy

from projects.reports.figures import write_tables
from projects.steps import run_script
from spacy_headsup.pipeline.sentences import sentence_spans, tokenise
from spacy_headsup.queries.complexity import RATIOS, Tally
from spacy_headsup.runs import ParserOptions, Reading, measure_corpus
from spacy_headsup.trees import GoldTree, read_treebank

Splitter = Callable[[str], Iterable[str]]


def masc_files(data: Path) -> list[tuple[str, list[GoldTree]]]:
    trees = iter(read_treebank(data / "en_masc" / "test.mrg").trees)
    with (data / "en_masc" / "split.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["split"] == "test"]
    return [
        (row["mode"], [gold for gold in islice(trees, int(row["trees"])) if gold.tree.tokens])
        for row in rows
    ]


def splitters() -> dict[str, Splitter]:
    ours, theirs = spacy.blank("en"), spacy.blank("en")
    theirs.add_pipe("sentencizer")
    found: dict[str, Splitter] = {
        "Ours": lambda text: (own.text for own in sentence_spans(tokenise(ours, text))),
        "spaCy's `sentencizer`": lambda text: (own.text for own in theirs(text).sents),
    }
    if find_spec("pysbd"):
        found["pySBD"] = import_module("pysbd").Segmenter().segment
    if find_spec("sentencex"):
        found["sentencex"] = lambda text: import_module("sentencex").segment("en", text)
    return found


def boundary_scores(split: Splitter, files: Iterable[Sequence[GoldTree]]) -> dict[str, float]:
    """A file is its sentences with a space between them, so there is no layout to go by."""

    def ends(sentences: Iterable[str]) -> set[int]:
        return set(sorted(set(accumulate(len("".join(own.split())) for own in sentences)))[:-1])

    right = given = wanted = 0
    for sentences in ([gold.sentence.text for gold in trees] for trees in files):
        guess, truth = ends(split(" ".join(sentences))), ends(sentences)
        right, given, wanted = right + len(guess & truth), given + len(guess), wanted + len(truth)
    ratios = right / given, right / wanted, 2 * right / (given + wanted)
    return {
        name: 100 * own for name, own in zip(("Precision", "Recall", "F1"), ratios, strict=True)
    }


def correlations(files: Sequence[Sequence[GoldTree]], method: str) -> dict[str, str]:
    """The parser is given each gold sentence as raw text, on a line of its own."""
    gold = [Tally() for _ in files]
    with tempfile.TemporaryDirectory() as folder:
        for number, (trees, tally) in enumerate(zip(files, gold, strict=True)):
            lines = "".join(f"{own.sentence.text}\n" for own in trees)
            Path(folder, f"{number:03}.txt").write_text(lines, "utf-8")
            for own in trees:
                tally.add(own.tree)
        reading, parser = Reading(lines="sentence"), ParserOptions(method=method)
        ours = list(measure_corpus(folder, parser=parser, reading=reading))
    wanted, found = [tally.measures() for tally in gold], {}
    for name in (*RATIOS, "mean_depth", "yngve", "frazier"):
        both = [[row[name] for row in rows] for rows in (ours, wanted)]
        found[name] = f"{np.corrcoef(both)[0, 1]:.3f}"
    return found


def main(data: Path, output: Path) -> None:
    files = masc_files(data)
    written = [trees for mode, trees in files if mode == "written"]
    boundaries = {name: boundary_scores(split, written) for name, split in splitters().items()}
    every = [trees for _, trees in files]
    by_method = {method: correlations(every, method) for method in ("refined", "small")}
    by_measure = {
        f"`{name}`": {f"`{method}`": own[name] for method, own in by_method.items()}
        for name in by_method["small"]
    }
    write_tables(output, boundaries, by_measure)


if __name__ == "__main__":
    run_script(main)
