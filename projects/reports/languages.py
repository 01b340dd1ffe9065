"""Score the XLM-R scorer on Universal Dependencies, as it ships and after `fit`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from projects.data.ud import dependency_trees
from projects.data.world.scorer_text import world_text
from projects.reports.markdown_tables import grid_table
from projects.reports.observed import load_encoder
from projects.steps import run_script
from spacy_headsup.cues.counts import CueCounts
from spacy_headsup.evaluation import baseline_scores, score_trees
from spacy_headsup.evaluation.phrases import crossing_share
from spacy_headsup.io.outputs import write_output
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import SCORER_LAYERS, ScorerModel
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training import fitting
from spacy_headsup.training.options import FitOptions
from spacy_headsup.training.states import StoredStates
from spacy_headsup.trees import GoldTree, Sentence, Treebank


def measured(
    gold: Sequence[GoldTree], text: Sequence[Sentence], store: Path, scorer: ScorerModel | None
) -> dict[str, float | str]:
    """No parser is told the language. With no `text`, nothing is fitted."""
    encoder, sentences = load_encoder(default_encoder(ANY_LANGUAGE)), [g.sentence for g in gold]
    states = StoredStates(encoder, encoder.identity.layers_like(*SCORER_LAYERS), store, "Encoding")
    parser = Parser([Refined], ANY_LANGUAGE, Learned(scorer), lambda _: encoder)
    trees, trivial = parser.parse(sentences, source=states), baseline_scores(gold)
    row = {
        "Sentences": f"{len(gold):,}",
        "Direction": CueCounts.count(sentences).direction,
        "Branching": max(trivial[f"{side}_branching"].recall for side in ("left", "right")),
        "Control": score_trees(parser.control(sentences).parse(sentences), gold).recall,
        "`refined`": score_trees(trees, gold).recall,
        "Crossing": crossing_share(trees, gold),
    }
    if text:
        learned = fitting.fit(parser.method, text, FitOptions(checkpoints=store, progress=False))
        fitted = replace(parser, learned=learned).parse(sentences, source=states)
        row["After `fit`"] = score_trees(fitted, gold).recall
    return row


def main(
    data: Path,
    store: Path,
    output: Path,
    scorer: Path | None = None,
    only: str = "",
    fit: bool = True,
) -> None:
    """`fit` reads the raw text that the scorer's recipe has for the language."""
    rows, text = {}, world_text(data) if fit else {}
    for language, trees in dependency_trees(data / "ud", "test").items():
        if not only or language in only.split(","):
            gold = Treebank(tuple(trees), None).scorable()
            raw = text[language][0] if fit else ()
            rows[language] = measured(gold, raw, store, scorer and ScorerModel.load(scorer))
            print(language, rows[language])
    numbers = [key for key, cell in next(iter(rows.values())).items() if isinstance(cell, float)]
    means = {key: np.mean([row[key] for row in rows.values()]) for key in numbers}
    write_output(output, grid_table(rows | {"Mean": {"Sentences": "", "Direction": "", **means}}))


if __name__ == "__main__":
    run_script(main)
