"""The Universal Dependencies treebanks, with their tuning and test parts."""

from pathlib import Path

from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.trees import Arcs, GoldTree

# A PUD treebank has one file. Its first sentences tune, and the others test.
PUD_TUNING = 500


def dependency_trees(folder: Path, part: str, language: str = "*") -> dict[str, list[GoldTree]]:
    """Return each language's trees of the part "dev" or "test"."""
    found = {}
    for file in sorted(folder.glob(f"{language}_*-ud-test.conllu")):
        if "_pud-" in file.name:
            trees = list(read_conllu(file))
            trees = trees[:PUD_TUNING] if part == "dev" else trees[PUD_TUNING:]
        else:
            trees = list(read_conllu(folder / file.name.replace("-test.", f"-{part}.")))
        found[file.name.partition("_")[0]] = trees
    return found


def arcs_of(gold: GoldTree) -> Arcs:
    assert gold.tree.arcs, "A tree from CoNLL-U has arcs."
    return gold.tree.arcs
