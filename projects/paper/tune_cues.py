"""Choose the cues' weights on the tuning files' trees, by ascent on expected sentence F1.

This is the one place where gold trees reach the unsupervised methods. It prints the numbers for
`WEIGHTS` in spacy_headsup/refine/cues.py. A weight that is 0 there stays 0.
"""

from pathlib import Path

import numpy as np
import torch
import typer
from corpora import open_corpora
from observed import Observed, sentences_of

from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.refine.cues import WEIGHTS, cue_charts
from spacy_headsup.trees import is_word

HEAD_INITIAL = {"MASC": None, "CRAFT": 600, "Indonesian": 800}
HEAD_FINAL = {"Japanese": 800}
GROUPS = {
    **dict.fromkeys(["head_initial", "control_initial"], HEAD_INITIAL),
    **dict.fromkeys(["head_final", "control_final"], HEAD_FINAL),
}
STEPS, BATCH, NUDGE = 300, 150, 0.5


def examples(observed: Observed, sample: int | None) -> list[tuple[np.ndarray, np.ndarray, float]]:
    gold = observed.corpus.tuning(sample)
    counts, rows = observed.counts(sentences_of(observed.corpus.tuning())), []
    for seen in observed.with_best_heads(gold):
        tree = gold[seen.piece.index].tree
        if len(seen.sentence) == len(tree) and 3 <= len(seen.sentence.words) <= 40:
            charts = cue_charts(seen.sentence, counts, seen.charts.trees)
            spans = tree.select([is_word(token) for token in tree.tokens]).inner_spans()
            wanted = np.zeros(charts["votes"].shape)
            for span in spans:
                wanted[span] = 1
            f1_per_match = 2 / (len(seen.sentence.words) - 2 + len(spans))
            rows.append((np.stack([charts[name] for name in WEIGHTS], -1), wanted, f1_per_match))
    return rows


def main(data: Path, store: Path) -> None:
    corpora, generator = {c.name: c for c in open_corpora(data)}, np.random.default_rng(0)
    for column, sizes in GROUPS.items():
        sets = [examples(Observed(corpora[name], store), size) for name, size in sizes.items()]
        start = np.array([getattr(weights, column) for weights in WEIGHTS.values()])
        weights = torch.tensor(start)
        optimizer = torch.optim.Adam([weights], lr=0.1, weight_decay=4e-4)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, STEPS)
        for _ in range(STEPS):
            gradient = np.zeros(len(start))
            for draw in range(BATCH):
                rows = sets[draw % len(sets)]
                charts, wanted, f1_per_match = rows[generator.integers(len(rows))]
                scores = charts @ weights.numpy()
                # Nudging the gold spans shows how each span's presence covaries with matches.
                shift = span_marginals(scores + NUDGE * wanted)[0] - span_marginals(scores)[0]
                gradient += f1_per_match * np.tensordot(shift, charts) / NUDGE / BATCH
            weights.grad = torch.tensor(-gradient * (start != 0))
            optimizer.step()
            schedule.step()
        print(column, dict(zip(WEIGHTS, weights.numpy().round(1).tolist(), strict=True)))


if __name__ == "__main__":
    typer.run(main)
