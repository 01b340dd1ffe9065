"""Scores against a dependency treebank. Its subtrees are only some phrases, so F1 would mislead."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..trees import GoldTree, Tree
from ..trees.tree import crosses
from .baselines import baseline_trees
from .scores import Scores, over_scored_words, paired_differences, percent, score_trees

CONVENTIONS = (
    "A phrase is a dependency subtree of two or more words that has no gap and is not the whole "
    "sentence. Tokens tagged PUNCT are left out. Phrase recall is the share of all phrases that "
    "are nodes. The crossing share is that of the system's nodes that cross a phrase."
)


def crossing_share(predicted: Sequence[Tree], gold: Sequence[GoldTree]) -> float:
    crossing = []
    for tree, truth in zip(predicted, gold, strict=True):
        phrases, nodes = truth.scored.inner_spans(), over_scored_words(tree, truth).inner_spans()
        crossing += [any(crosses(node, phrase) for phrase in phrases) for node in nodes]
    return percent(sum(crossing), len(crossing) or 1)


def phrase_report(
    predicted: Sequence[Tree],
    gold: Sequence[GoldTree],
    controls: Mapping[str, Sequence[Tree]],
    rival: Sequence[Tree] | None,
) -> dict[str, Any]:
    def figures(trees: Sequence[Tree], scores: Scores) -> dict[str, float]:
        return {"phrase_recall": scores.recall, "crossing_share": crossing_share(trees, gold)}

    scores = score_trees(predicted, gold)
    beside = {**controls, **baseline_trees(gold)}
    report = {
        "sentences": scores.sentences,
        "failed_sentences": int(scores.failed.sum()),
        "phrases": int(scores.counts[:, 2].sum()),
        **figures(predicted, scores),
        "phrase_recall_interval": scores.recall_interval(),
        "recall_by_head": scores.label_recall(),
        "baselines": {
            name: figures(trees, score_trees(trees, gold)) for name, trees in beside.items()
        },
        "conventions": CONVENTIONS,
    }
    if rival is not None:
        other = score_trees(rival, gold)
        gained = 100 * (scores.counts - other.counts)[:, 0] / scores.counts[:, 2].mean()
        report["compared"] = {"phrase_recall": other.recall, **paired_differences(gained)}
    return report
