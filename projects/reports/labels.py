"""Score the labellers. These figures are supervised: keep them apart from the others."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from projects.data.corpora import open_corpora
from projects.reports.curves import plot_learning_curves
from projects.reports.figures import right_by_confidence, write_tables
from projects.reports.markdown_tables import mean_and_spread
from projects.reports.observed import load_encoder
from projects.steps import new_app, run_script
from spacy_headsup.evaluation import score_trees
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.models.learned import Learned
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training import learning
from spacy_headsup.training.given import given_trees
from spacy_headsup.training.options import FitOptions
from spacy_headsup.training.states import StoredStates
from spacy_headsup.trees import GoldTree, Sentence, Tree

SHOWN_LABELS = "NP", "VP", "PP", "S", "SBAR", "ADJP", "ADVP", "NML"
SIZES, DRAWS, SAMPLE = (10, 50, 200), 3, 500

app = new_app()


@dataclass
class Test:
    """Some gold trees. The encoder reads their words once, for every parser."""

    language: str
    gold: Sequence[GoldTree]
    store: Path

    def parser(self) -> Parser:
        self.encoder = load_encoder(default_encoder(self.language))
        return Parser([Refined], self.language, Learned(), lambda _: self.encoder, labels=True)

    @property
    def sentences(self) -> list[Sentence]:
        return [tree.sentence for tree in self.gold]

    def parse(self, parser: Parser) -> list[Tree]:
        source = StoredStates(self.encoder, parser.needs.layers, self.store, "Encoding")
        return parser.parse(self.sentences, source=source)


@app.command()
def english(data: Path, store: Path, output: Path) -> None:
    figures, by_label, by_confidence = {}, {}, {}
    for corpus in open_corpora(data)[:2]:
        test = Test("en", corpus.test(), store)
        trees = test.parse(test.parser())
        scores = LabelledScores.of(trees, test.gold).to_dict()
        figures[corpus.name] = {
            "Labelled F1": scores["labelled_f1"],
            "Precision": scores["labelled_precision"],
            "Recall": scores["labelled_recall"],
            "Tags": scores["tag_accuracy"],
            "Unlabelled sentence F1": score_trees(trees, test.gold).sentence_f1,
        }
        by_label[corpus.name] = {label: scores["by_label"][label]["f1"] for label in SHOWN_LABELS}
        by_confidence[corpus.name] = right_by_confidence(trees, test.gold)
    write_tables(
        output,
        {
            "Accuracy": figures,
            "F1 by label": by_label,
            "Phrases that are right, by confidence": by_confidence,
        },
    )


@app.command()
def learn(data: Path, store: Path, output: Path, only: str = "") -> None:
    """Learn from trees of each tuning file. The shipped English labeller has seen those files."""
    labelled, unlabelled, curves = {}, {}, {}
    for corpus in open_corpora(data)[2:]:
        if only and corpus.name not in only.split(","):
            continue
        test, pool = Test(corpus.language, corpus.test(SAMPLE), store), corpus.tuning()
        start = test.parser()
        for size in (*SIZES, "all"):
            scores = []
            for seed in range(1 if size == "all" else DRAWS):
                given = pool if size == "all" else random.Random(seed).sample(pool, size)
                taught, _ = learning.learn(
                    start, [], given_trees(given, False), FitOptions(seed=seed, progress=False)
                )
                trees = test.parse(replace(start, learned=start.learned.plus(*taught)))
                scores.append(
                    (
                        LabelledScores.of(trees, test.gold).f1,
                        score_trees(trees, test.gold).sentence_f1,
                    )
                )
            for table, by_draw in zip(
                (labelled, unlabelled), zip(*scores, strict=True), strict=True
            ):
                count = f" ({len(pool):,})" if size == "all" else ""
                table.setdefault(f"{size} trees", {})[corpus.name] = (
                    mean_and_spread(by_draw) + count
                )
            if size != "all":
                curves.setdefault(corpus.name, {})[size] = np.mean([f1 for f1, _ in scores])
    write_tables(output, {"Labelled F1": labelled, "Unlabelled sentence F1": unlabelled})
    plot_learning_curves(curves, output.with_name("learning.svg"))


if __name__ == "__main__":
    run_script(app)
