"""Which measure of a briefly trained grammar foretells the F1 that its whole run ends with."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np
import torch

from projects.reports.grammars.corpora import DOMAINS, corpora
from projects.reports.grammars.runs import KINDS, Run
from projects.reports.grammars.workflow import TABLES
from projects.reports.markdown_tables import grid_table
from projects.steps import run_script
from spacy_headsup import grammars
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.evaluation import score_trees
from spacy_headsup.grammars.material import Material
from spacy_headsup.grammars.starts import after_trial, promise
from spacy_headsup.io.formats import Format
from spacy_headsup.io.outputs import write_output
from spacy_headsup.trees import GoldTree, Tree, is_word

TRIALS = Format("headsup-grammar-trials")
_SENTENCES = 200
# Each seed's last F1, and each seed's score by every measure. Higher is better.
Group = tuple[list[float], dict[str, list[float]]]


def measures(material: Material, seeds: Sequence[int]) -> dict[str, list[float]]:
    tried, text = [after_trial(material, seed) for seed in seeds], material.dev[:_SENTENCES]
    parses = [grammars.parse(grammar, text) for grammar in tried]

    def agreement(trees: list[Tree], others: list[Tree]) -> float:
        truth = [
            GoldTree(tree, sentence.spaces, tuple(map(is_word, tree.tokens)))
            for tree, sentence in zip(others, text, strict=True)
        ]
        return score_trees(trees, truth).sentence_f1

    return {
        "Low perplexity": [-grammar.perplexity(text).value for grammar in tried],
        "Agreement with the other seeds": [
            mean(agreement(trees, others) for others in parses if others is not trees)
            for trees in parses
        ],
        "Agreement with the cues": [promise(grammar, material) for grammar in tried],
    }


def kept_measures(runs: Sequence[Run], preset: str, outputs: Path) -> dict[str, list[float]]:
    """Trials take minutes, so those of the same finished grammars are made once."""
    digest, first = hashlib.sha256(preset.encode()), runs[0]
    for run in runs:
        digest.update(grammars.Grammar.load(outputs / "models" / run.name).to_bytes())
    name = f"{first.corpus.key}-{first.kind}-{digest.hexdigest()[:12]}.json"
    if not (saved := outputs / "trials" / name).exists():
        material = Material.of(first.corpus.text(), first.recipe(preset))
        TRIALS.write(saved, {"measures": measures(material, [run.seed for run in runs])})
    return TRIALS.read(saved)["measures"]


def foretelling_table(groups: Sequence[Group]) -> str:
    """Seeds are compared within their domain and kind, as `--restarts` compares them."""

    def centred(values: list[list[float]]) -> np.ndarray:
        return np.array(values) - np.mean(values, axis=1, keepdims=True)

    gains = centred([f1 for f1, _ in groups])
    scores = {name: centred([found[name] for _, found in groups]) for name in groups[0][1]}
    rows = {}
    for name, score in (scores | {"The last F1 itself": gains}).items():
        chosen = np.take_along_axis(gains, score.argmax(axis=1, keepdims=True), axis=1)
        rows[name] = {
            "Correlation with the last F1": f"{np.corrcoef(score.flat, gains.flat)[0, 1]:.2f}",
            "F1 of its choice, over the mean": f"{chosen.mean():+.1f}",
        }
    return grid_table(rows)


def main(data: Path, outputs: Path, preset: str = "cpu") -> None:
    """Read what the step `evaluate` wrote for law and literature."""
    torch.set_flush_denormal(True)
    take_any_gpu()
    known, groups = corpora(data), []
    finished = TABLES.read(outputs / "grammars.json")["runs"]
    for corpus, kind in ((known[key], kind) for key in DOMAINS for kind in KINDS):
        rows = [row for row in finished if (row["corpus"], row["kind"]) == (corpus.name, kind)]
        if len(rows) > 2:  # Two seeds agree with each other equally.
            runs = [Run(corpus, "random", kind, row["seed"]) for row in rows]
            f1 = [row["tests"]["MCTB"]["grammar"] for row in rows]
            groups.append((f1, kept_measures(runs, preset, outputs)))
    table = foretelling_table(groups) if groups else "It takes three seeds or more.\n"
    write_output(outputs / "restarts.md", table)
    print(table)


if __name__ == "__main__":
    run_script(main)
