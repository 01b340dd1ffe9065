"""Score our own methods on every treebank, beside the no-attention control and the ceiling."""

import json
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from projects.data.corpora import licensed_corpora, open_corpora
from projects.reports.markdown_tables import mean_and_spread, titled_tables
from projects.reports.observed import Observed, decode_all, sentences_of
from projects.steps import new_app, run_script
from spacy_headsup.evaluation import baseline_scores, score_trees
from spacy_headsup.io.outputs import write_output
from spacy_headsup.io.writing import write_file
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import SCORER_LAYERS, ScorerModel
from spacy_headsup.models.ranking import AttentionRanking
from spacy_headsup.parsing.attention.merging import merged_chart
from spacy_headsup.parsing.cued.chances import cued_chances
from spacy_headsup.parsing.decoding import Parse, Scores, decode
from spacy_headsup.parsing.refined.scorer import SpanScorer
from spacy_headsup.training.observations import Observation
from spacy_headsup.training.options import EFFORTS, MAX_SAMPLED_SENTENCES
from spacy_headsup.training.self_training import SelfTraining
from spacy_headsup.trees import GoldTree, Sentence, Tree
from spacy_headsup.trees.sampling import sample_sentences

DRAWS, CHANGED_SAMPLE = 3, 500

app = new_app()


def recased(change: Callable[[str], str]) -> Callable[[GoldTree], Sentence]:
    return lambda gold: Sentence(tuple(map(change, gold.tree.tokens)), gold.spaces)


CHANGES: dict[str, Callable[[GoldTree], Sentence]] = {
    "as written": lambda gold: gold.sentence,
    "no punctuation": lambda gold: gold.without_punctuation().sentence,
    "lower case": recased(str.lower),
    "capitals": recased(str.upper),
}


class Test:
    """Some gold trees, and what the encoder sees of their words."""

    def __init__(
        self, observed: Observed, gold: Sequence[GoldTree], change: str = "as written"
    ) -> None:
        self.identity, self.gold = observed.encoder.identity, gold
        self.sentences = list(map(CHANGES[change], gold))
        self.seen = observed.all_heads(self.sentences, self.identity.layers_like(*SCORER_LAYERS))

    def parse(self, method: str, learned: Learned) -> list[Tree]:
        """Decode as each method does, from the heads' charts: their attention is not kept."""
        heads, counts = learned.get(AttentionRanking).best(), learned.get(Cues)
        scorer = SpanScorer.of(learned.get(ScorerModel))
        charts = {
            "control": lambda seen: cued_chances(seen.sentence, counts, None),
            "heads": lambda seen: merged_chart(seen.attention(heads).trees, ()),
            "cued": lambda seen: cued_chances(seen.sentence, counts, seen.attention(heads)),
            "refined": lambda seen: scorer.chances([seen.encoded])[0],
        }

        def nodes(seen: Observation) -> Parse:
            return decode(Scores.of([charts[method](seen)]), [seen.sentence], [()])[0]

        return decode_all(self.sentences, self.seen, nodes)

    def f1(self, trees: Sequence[Tree]) -> float:
        return score_trees(trees, self.gold).sentence_f1

    def precision_by_confidence(self, trees: Sequence[Tree]) -> list[float]:
        nodes = []
        for tree, gold in zip(trees, self.gold, strict=True):
            scored, wanted = tree.select(gold.is_scored), gold.scored.inner_spans()
            confidence = {node.span: node.confidence for node in scored.nodes}
            nodes += [(confidence[span], span in wanted) for span in sorted(scored.inner_spans())]
        correct = [is_correct for _, is_correct in sorted(nodes, key=lambda node: node[0])]
        return [100 * float(quartile.mean()) for quartile in np.array_split(correct, 4)]


def fitted(observed: Observed) -> tuple[Learned, list[ScorerModel]]:
    """Do what `fit` does on the test file's words, and repeat its last stage with other seeds."""
    identity, words = observed.encoder.identity, observed.corpus.test()
    sample = sample_sentences(sentences_of(words), MAX_SAMPLED_SENTENCES)
    counts = observed.counts(sample)
    seen = observed.all_heads(sample, identity.layers_like(*SCORER_LAYERS))
    start = observed.shipped.get(ScorerModel)
    training = SelfTraining.on(seen, counts, observed.best_heads, identity, start, progress=True)
    [(scorer, trees)] = deque(training.rounds(EFFORTS["quick"], seed=0), maxlen=1)
    others = [training.distil(trees, seed) for seed in range(1, DRAWS)]
    return observed.shipped.plus(counts, scorer), [scorer, *others]


def measure_corpus(observed: Observed, sample: int) -> dict[str, Any]:
    corpus, shipped = observed.corpus, observed.shipped
    test, is_english = Test(observed, corpus.test(sample)), corpus.language == "en"
    learned, scorers = (shipped, []) if is_english else fitted(observed)
    trees = {method: test.parse(method, learned) for method in ("control", "heads", "cued")}
    refined = test.parse("refined", shipped)
    after_fit = [test.f1(test.parse("refined", learned.plus(scorer))) for scorer in scorers]
    trivial = {name: scores.sentence_f1 for name, scores in baseline_scores(test.gold).items()}
    f1 = {
        "Left-branching": [trivial["left_branching"]],
        "Right-branching": [trivial["right_branching"]],
        "No-attention control": [test.f1(trees["control"])],
        "`heads`": [test.f1(trees["heads"])],
        "`cued`": [test.f1(trees["cued"])],
        "`refined`": [test.f1(refined)],
        "`refined` after `fit`": after_fit,
        "Best binary tree": [trivial["best_binary"]],
    }
    changed = {}
    for change in CHANGES if is_english else ():
        other = Test(observed, corpus.test(min(sample or CHANGED_SAMPLE, CHANGED_SAMPLE)), change)
        methods = "control", "heads", "cued", "refined"
        changed[change] = {method: other.f1(other.parse(method, learned)) for method in methods}
    return {
        "sentences": len(test.gold),
        "f1": f1,
        "precision_by_confidence": {
            "cued": test.precision_by_confidence(trees["cued"]),
            "refined": test.precision_by_confidence(refined),
        },
        "changed_text": changed,
    }


@app.command()
def measure(
    data: Path,
    store: Path,
    output: Path,
    sample: int = 0,
    only: str = "",
    ptb: str = "",
    spmrl: str = "",
) -> None:
    """Write a JSON file for each treebank, or for those in --only. A sample of 0 means all."""
    for corpus in [*licensed_corpora(ptb, spmrl), *open_corpora(data)]:
        if not only or corpus.name in only.split(","):
            figures = measure_corpus(Observed(corpus, store), sample)
            write_file(output / f"{corpus.name}.json", json.dumps(figures))


@app.command()
def report(output: Path) -> None:
    """Lay out all that has been measured, as Markdown."""
    order = [corpus.name for corpus in open_corpora(output)]
    files = sorted(output.glob("*.json"), key=lambda f: [*order, f.stem].index(f.stem))
    found = {file.stem: json.loads(file.read_text("utf-8")) for file in files}

    def by_corpus(key: str) -> dict[str, dict[str, str]]:
        rows = dict.fromkeys(row for figures in found.values() for row in figures[key])
        return {
            row: {c: mean_and_spread(f[key][row]) if f[key][row] else "" for c, f in found.items()}
            for row in rows
        }

    quartiles = ["Lowest quarter", "Second", "Third", "Highest"]
    tables = {
        "Sentence F1": {
            "Sentences": {name: f"{figures['sentences']:,}" for name, figures in found.items()},
            **by_corpus("f1"),
        },
        "Precision by confidence": {
            f"{name}, `{method}`": dict(zip(quartiles, values, strict=True))
            for name, figures in found.items()
            for method, values in figures["precision_by_confidence"].items()
        },
        f"Changed text ({CHANGED_SAMPLE} sentences at most)": {
            f"{name}, {change}": row
            for name, figures in found.items()
            for change, row in figures["changed_text"].items()
        },
    }
    write_output(output / "methods.md", titled_tables(tables))


if __name__ == "__main__":
    run_script(app)
