"""Choose the cues' weights on the tuning files' trees, by ascent on expected sentence F1.

Only here and in tune_revision.py do gold trees reach the unsupervised methods. It prints
`WEIGHTS` for spacy_headsup/cues/scores.py.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import typer

from projects.data.corpora import open_corpora
from projects.reports.observed import Observed, sentences_of
from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.cues.scores import WEIGHTS, Weights, cue_charts
from spacy_headsup.trees import Tree, is_word

HEAD_INITIAL = {"MASC": None, "CRAFT": 600, "Indonesian": None}
HEAD_FINAL = {"Japanese": None}
# A short sentence counts for much in sentence F1, and the Diet's are mostly speakers' names.
FEWEST_WORDS, MOST_WORDS = 5, 50
STEPS, BATCH, NUDGE, PULL = 400, 150, 0.5, 4e-4


class Example(NamedTuple):
    cues: np.ndarray
    is_gold: np.ndarray
    f1_per_match: float

    @classmethod
    def of(cls, charts: Mapping[str, np.ndarray], names: Iterable[str], gold: Tree) -> "Example":
        tree = gold.select([is_word(token) for token in gold.tokens])
        is_gold = np.zeros((len(tree) + 1, len(tree) + 1), np.float32)
        cues = np.stack([charts.get(name, 0) + is_gold for name in names], -1)
        for span in tree.inner_spans():
            is_gold[span] = 1
        return cls(cues, is_gold, 2 / (len(tree) - 2 + is_gold.sum()))


def examples(observed: Observed, sample: int | None, kind: str) -> list[Example]:
    """Return each distinct sentence once, so that a treebank's formulas do not set the weights."""
    gold = list({tree.sentence: tree for tree in observed.corpus.tuning(sample)}.values())
    counts, rows = observed.counts(sentences_of(gold)), []
    mirror = observed.corpus.name in HEAD_FINAL
    for seen in observed.all_heads(sentences_of(gold)):
        tree, words = gold[seen.piece.index].tree, len(seen.sentence.words)
        if len(seen.sentence) == len(tree) and FEWEST_WORDS <= words <= MOST_WORDS:
            both = seen.attention(observed.best_heads)
            given = {
                "links": both,
                "trees": both._replace(links=np.tril(both.links)),
                "control": None,
            }
            charts = cue_charts(seen.sentence, counts, given[kind], mirror)
            rows.append(Example.of(charts, WEIGHTS, tree))
    return rows


def tuned(sets: Sequence[Sequence[Example]], prior: np.ndarray, pull: float = PULL) -> np.ndarray:
    """Return the weights. One for which the trees give no evidence stays at its prior."""
    change, generator = torch.zeros(len(prior), dtype=torch.float64), np.random.default_rng(0)
    optimizer = torch.optim.Adam([change], lr=0.2, weight_decay=pull)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.02, STEPS)
    for _ in range(STEPS):
        gradient = np.zeros(len(prior))
        for draw in range(BATCH):
            rows = sets[draw % len(sets)]
            cues, is_gold, f1_per_match = rows[generator.integers(len(rows))]
            scores = cues @ (prior + change.numpy())
            # Nudging the gold spans shows how each span's presence covaries with matches.
            shift = span_marginals(scores + NUDGE * is_gold)[0] - span_marginals(scores)[0]
            gradient += f1_per_match * np.tensordot(shift, cues) / NUDGE / BATCH
        change.grad = torch.tensor(-gradient)
        optimizer.step()
        schedule.step()
    return prior + change.numpy()


def main(data: Path, store: Path) -> None:
    observed, columns = {c.name: Observed(c, store) for c in open_corpora(data)}, []
    for kind in Weights._fields:
        # One treebank is little evidence, so head-final weights are pulled to head-initial ones.
        weights = np.zeros(len(WEIGHTS))
        for sizes in (HEAD_INITIAL, HEAD_FINAL):
            sets = [examples(observed[name], size, kind) for name, size in sizes.items()]
            weights = tuned(sets, weights)
            columns.append((weights.round(1) + 0.0).tolist())
    for name, *row in zip(WEIGHTS, *columns, strict=True):
        print(f'    "{name}": Weights{tuple(zip(row[::2], row[1::2], strict=True))},')


if __name__ == "__main__":
    typer.run(main)
