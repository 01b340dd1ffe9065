"""Bracket scores: F1, recall by label, F1 by length, intervals and a paired test."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from ..errors import HeadsupError
from ..trees import GoldTree, Tree
from ..trees.treebank import MIN_SCORED_WORDS

CONVENTIONS = (
    "Unlabelled F1 over sets of spans, without single words and the whole sentence. "
    "Sentence F1 is the mean over sentences; corpus F1 pools the counts. "
    "Punctuation is left out of the spans, by its gold tag. Sentences under two words are "
    "skipped, and a two-word sentence scores 100."
)
LENGTH_BANDS = ((2, 10), (11, 20), (21, 30), (31, 40), (41, None))
RESAMPLES = 2000


def _f1(counts: Int[np.ndarray, "*rows 3"]) -> Float[np.ndarray, "*rows"]:
    matched, predicted, gold = np.moveaxis(counts, -1, 0)
    return np.where(predicted + gold > 0, 200 * matched / np.maximum(predicted + gold, 1), 100.0)


def percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 100.0


def _resamples(size: int) -> Iterator[Int[np.ndarray, " size"]]:
    generator = np.random.default_rng(0)
    return (generator.integers(size, size=size) for _ in range(RESAMPLES))


def _interval(values: Iterable[Any]) -> list[float]:
    return np.percentile(list(values), [2.5, 97.5]).tolist()


@dataclass(frozen=True)
class Scores:
    """One system's counts on a set of sentences. Every figure runs from 0 to 100."""

    # Matched, predicted and gold spans.
    counts: Int[np.ndarray, "sentences 3"]
    lengths: Int[np.ndarray, " sentences"]
    gold_by_label: Counter[str]
    found_by_label: Counter[str]
    # The sentences that got no tree. They score 0, even where the gold tree has no span.
    failed: Bool[np.ndarray, " sentences"]

    @property
    def each_f1(self) -> Float[np.ndarray, " sentences"]:
        return _f1(self.counts) * ~self.failed

    @property
    def sentences(self) -> int:
        return len(self.counts)

    @property
    def sentence_f1(self) -> float:
        return float(self.each_f1.mean())

    @property
    def corpus_f1(self) -> float:
        return float(_f1(self.counts.sum(0)))

    @property
    def precision(self) -> float:
        return percent(self.counts[:, 0].sum(), self.counts[:, 1].sum())

    @property
    def recall(self) -> float:
        return percent(self.counts[:, 0].sum(), self.counts[:, 2].sum())

    def recall_interval(self) -> list[float]:
        totals = (self.counts[sample].sum(0) for sample in _resamples(self.sentences))
        return _interval(percent(matched, gold) for matched, _, gold in totals)

    def label_recall(self) -> dict[str, float]:
        """Return the recall of each gold label, commonest first."""
        return {
            label: percent(self.found_by_label[label], total)
            for label, total in self.gold_by_label.most_common()
        }

    def f1_by_length(self) -> dict[str, float]:
        by_length = {}
        for shortest, longest in LENGTH_BANDS:
            band = (self.lengths >= shortest) & (self.lengths <= (longest or np.inf))
            if band.any():
                name = f"{shortest}-{longest}" if longest else f"{shortest}+"
                by_length[name] = float(self.each_f1[band].mean())
        return by_length

    def to_dict(self) -> dict[str, Any]:
        """Return every figure, with 95% bootstrap intervals over sentences."""
        f1s = self.each_f1
        return {
            "sentences": self.sentences,
            "failed_sentences": int(self.failed.sum()),
            "sentence_f1": self.sentence_f1,
            "sentence_f1_interval": _interval(
                f1s[sample].mean() for sample in _resamples(len(f1s))
            ),
            "corpus_f1": self.corpus_f1,
            "corpus_f1_interval": _interval(
                _f1(self.counts[sample].sum(0)) for sample in _resamples(len(f1s))
            ),
            "precision": self.precision,
            "recall": self.recall,
            "label_recall": self.label_recall(),
            "label_counts": dict(self.gold_by_label.most_common()),
            "f1_by_length": self.f1_by_length(),
        }


def over_scored_words(tree: Tree, truth: GoldTree) -> Tree:
    if len(tree) not in (0, len(truth.scored), len(truth.tree)):
        raise HeadsupError(f"{truth.place}: the predicted tree has other tokens than this one.")
    return tree if len(tree) == len(truth.scored) else tree.select(truth.is_scored)


def score_trees(predicted: Iterable[Tree], gold: Iterable[GoldTree]) -> Scores:
    """Score trees that are over all of the gold tokens, or over the gold words alone."""
    counts, lengths, failed = [], [], []
    gold_by_label: Counter[str] = Counter()
    found_by_label: Counter[str] = Counter()
    for tree, truth in zip(predicted, gold, strict=True):
        reference = truth.scored
        if len(reference) < MIN_SCORED_WORDS:
            continue
        guessed, wanted = over_scored_words(tree, truth).inner_spans(), reference.inner_spans()
        wanted_labels = {(n.span, n.label) for n in reference.nodes if n.span in wanted}
        counts.append((len(guessed & wanted), len(guessed), len(wanted)))
        failed.append(not tree.tokens)
        lengths.append(len(reference))
        gold_by_label.update(label for _, label in sorted(wanted_labels))
        found_by_label.update(label for span, label in wanted_labels if span in guessed)
    if not counts:
        raise HeadsupError("There is no sentence of two or more words to score.")
    return Scores(
        counts=np.array(counts),
        lengths=np.array(lengths),
        gold_by_label=gold_by_label,
        found_by_label=found_by_label,
        failed=np.array(failed),
    )


def paired_test(first: Scores, second: Scores) -> dict[str, Any]:
    """Compare sentence F1 on the same sentences, by a two-sided paired randomisation test."""
    return paired_differences(first.each_f1 - second.each_f1)


def paired_differences(differences: Float[np.ndarray, " sentences"]) -> dict[str, Any]:
    generator = np.random.default_rng(0)
    as_large = sum(
        abs(differences @ generator.choice([-1, 1], len(differences)))
        >= abs(differences.sum()) - 1e-9
        for _ in range(RESAMPLES)
    )
    return {
        "difference": float(differences.mean()),
        "interval": _interval(differences[s].mean() for s in _resamples(len(differences))),
        "p_value": float((as_large + 1) / (RESAMPLES + 1)),
    }
