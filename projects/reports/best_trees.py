"""Score the k best trees and the spans' probabilities, on the dev files of MCTB."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from projects.reports.figures import write_tables
from projects.reports.labels import load_encoder
from projects.steps import run_script
from spacy_headsup.errors import InputError
from spacy_headsup.evaluation import score_trees
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import LABELLER_LAYERS
from spacy_headsup.parsing.parser import Analysis, Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.parsing.small.method import Small
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.states import StoredStates
from spacy_headsup.trees import GoldTree, Tree, read_treebank
from spacy_headsup.trees.tree import span_within

K = 10


def f1(trees: Sequence[Tree], gold: Sequence[GoldTree], labels: bool) -> float:
    return LabelledScores.of(trees, gold).f1 if labels else score_trees(trees, gold).sentence_f1


def checked_spans(found: Analysis, truth: GoldTree, least: int) -> Iterator[tuple[float, bool]]:
    """Yield every span's probability, and whether the gold tree has it. The root is left out."""
    for piece in found.chances:
        rows, size = piece.rows(), len(piece.leaves)
        right = {span_within(piece.leaves, node.span) for node in truth.tree.nodes}
        for width in range(least, size):
            spans = ((start, start + width) for start in range(size - width + 1))
            yield from ((rows.get(span, 0.0), span in right) for span in spans)


def by_quarter(pairs: Sequence[tuple[float, bool]]) -> dict[str, str]:
    stated, is_right = np.array(pairs).T
    quarters, cells = np.minimum(4 * stated, 3).astype(int), {}
    for at in range(4):
        inside = quarters == at
        cell = f"{stated[inside].mean():.2f}, {is_right[inside].mean():.2f}" if inside.any() else ""
        cells[f"{at / 4:g} to {(at + 1) / 4:g}"] = cell
    return cells


def main(data: Path, store: Path, output: Path, part: str = "dev") -> None:
    if not (files := sorted(data.glob(f"en_mctb/*.{part}.mrg"))):
        raise InputError(data, f"en_mctb/DOMAIN.{part}.mrg is missing. Get the assets first.")
    gold, encoder = read_treebank(files).scorable(), load_encoder(default_encoder("en"))
    sentences, source = (
        [truth.sentence for truth in gold],
        StoredStates(encoder, LABELLER_LAYERS, store),
    )
    accuracy, calibration = {}, {}
    for labels, method in ((a, b) for a in (True, False) for b in (Refined, Small)):
        parser = Parser([method], "en", Learned(), lambda _: encoder, labels=labels)
        name = f"`{method.name}`{', labels' * labels}"
        ranked = parser.best_trees(sentences, K, source=source)
        pairs = list(zip(ranked, gold, strict=True))
        best = [
            max((t for t, _ in options), key=lambda t: f1([t], [g], labels)) for options, g in pairs
        ]
        accuracy[name] = {
            "The parse": f1([options[0][0] for options in ranked], gold, labels),
            f"The best of {K}": f1(best, gold, labels),
        }
        if labels:
            firsts = [
                (options[0][1], f1([options[0][0]], [g], labels) == 100) for options, g in pairs
            ]
            calibration[f"{name}: the parse"] = by_quarter(firsts)
        found = zip(parser.analyse(sentences, source=source), gold, strict=True)
        spans = [
            pair for chances, g in found for pair in checked_spans(chances, g, 1 if labels else 2)
        ]
        calibration[f"{name}: spans"] = by_quarter(spans)
    write_tables(output, {"F1": accuracy, "How often it is right, by probability": calibration})


if __name__ == "__main__":
    run_script(main)
