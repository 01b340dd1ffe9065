"""Score the labellers. These figures are supervised: keep them apart from the others."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import typer

from projects.labels.figures import right_by_confidence, write_tables
from projects.labels.ud_phrases import ud_trees
from projects.paper.corpora import open_corpora
from projects.paper.curves import plot_learning_curves
from projects.paper.markdown_tables import mean_and_spread
from projects.steps import run_script
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.encoders.devices import default_device
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.evaluation import score_trees
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import LABELLER_LAYERS, LabellerModel
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training import learning
from spacy_headsup.training.given import given_trees
from spacy_headsup.training.options import FitOptions
from spacy_headsup.training.states import StoredStates
from spacy_headsup.trees import GoldTree, Sentence, Tree, Treebank

SHOWN_LABELS = "NP", "VP", "PP", "S", "SBAR", "ADJP", "ADVP", "NML"
SIZES, DRAWS, SAMPLE = (10, 50, 200), 3, 500

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cache
def load_encoder(name: str) -> Encoder:
    take_any_gpu()
    return Encoder.load(name, device=default_device())


@dataclass
class Test:
    """Some gold trees. The encoder reads their words once, for every parser."""

    language: str
    gold: Sequence[GoldTree]
    store: Path

    def parser(self, *parts: LabellerModel | None, encoder: str = "") -> Parser:
        self.encoder = load_encoder(encoder or default_encoder(self.language))
        return Parser(
            [Refined], self.language, Learned(*parts), lambda _: self.encoder, labels=True
        )

    @property
    def sentences(self) -> list[Sentence]:
        return [tree.sentence for tree in self.gold]

    def parse(self, parser: Parser) -> list[Tree]:
        layers = self.encoder.identity.layers_like(*LABELLER_LAYERS)
        source = StoredStates(self.encoder, layers, self.store, "Encoding")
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
    write_tables(output, figures, by_label, by_confidence)


def label_figures(trees: Sequence[Tree], gold: Sequence[GoldTree]) -> dict[str, float]:
    """Of the gold phrases of two or more words, short of the sentence: which are found and how."""
    right = []
    for tree, truth in zip(trees, gold, strict=True):
        guess = tree.select(truth.is_scored)
        guessed, wanted = (
            {n.span: n.label for n in reversed(t.nodes)} for t in (guess, truth.scored)
        )
        right += [guessed[s] == wanted[s] for s in guess.inner_spans() & truth.scored.inner_spans()]
    scores = LabelledScores.of(trees, gold)
    return {
        "Label right": 100 * float(np.mean(right)),
        "Phrases found": score_trees(trees, gold).recall,
        "Labelled F1": scores.f1,
        "Tags": scores.tag_accuracy,
    }


@app.command()
def other(
    data: Path, store: Path, output: Path, labeller: Path | None = None, only: str = ""
) -> None:
    rows = {}
    for language, every in ud_trees(data / "ud", "test").items():
        if not only or language in only.split(","):
            test = Test(language, Treebank(tuple(every), None).scorable(sample=SAMPLE), store)
            test.language = "xx" if language == "en" else language  # English has its own.
            trees = test.parse(test.parser(labeller and LabellerModel.load(labeller)))
            rows[language] = label_figures(trees, test.gold)
    columns = next(iter(rows.values()))
    rows["Mean"] = {key: np.mean([row[key] for row in rows.values()]) for key in columns}
    write_tables(output, rows)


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
            for table, own in zip((labelled, unlabelled), zip(*scores, strict=True), strict=True):
                count = f" ({len(pool):,})" if size == "all" else ""
                table.setdefault(f"{size} trees", {})[corpus.name] = mean_and_spread(own) + count
            if size != "all":
                curves.setdefault(corpus.name, {})[size] = np.mean([f1 for f1, _ in scores])
    write_tables(output, labelled, unlabelled)
    plot_learning_curves(curves, output.with_name("learning.svg"))


if __name__ == "__main__":
    run_script(app)
