"""Labelled brackets and tags, counted as EVALB counts them with Collins's settings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..trees import GoldTree, Node, Tree
from ..trees.tree import WORD_TAG

CONVENTIONS = (
    "Labelled F1 pools all brackets, as EVALB does: the root and one-word phrases count, "
    "punctuation and function tags do not, and PRT is ADVP."
)
_SAME_LABEL = {"PRT": "ADVP"}


def _over_words(tree: Tree, truth: GoldTree) -> Tree:
    return tree.select(truth.is_scored) if len(tree) == len(truth.tree) else tree


def _merged(node: Node) -> Node:
    return node._replace(label=_SAME_LABEL.get(node.label, node.label))


def checked_nodes(tree: Tree, truth: GoldTree) -> Iterator[tuple[Node, bool]]:
    """Yield each node over the scored words, and whether it is right. A gold node matches once."""
    unmatched = Counter(_merged(node)[:3] for node in truth.scored.nodes)
    for node in map(_merged, _over_words(tree, truth).nodes):
        unmatched[node[:3]] -= 1
        yield node, unmatched[node[:3]] >= 0


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass
class LabelledScores:
    """Brackets by their label, and tags. Every figure runs from 0 to 100."""

    matched: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    gold: Counter[str] = field(default_factory=Counter)
    right_tags: int = 0
    gold_tags: int = 0
    has_tags: bool = False

    @classmethod
    def of(cls, predicted: Iterable[Tree], gold: Iterable[GoldTree]) -> "LabelledScores":
        scores = cls()
        for tree, truth in zip(predicted, gold, strict=True):
            scores.gold.update(_merged(node).label for node in truth.scored.nodes)
            for node, is_right in checked_nodes(tree, truth):
                scores.predicted[node.label] += 1
                scores.matched[node.label] += is_right
            # A sentence that the parser failed on has no tags, so all of them are wrong.
            pairs = zip(_over_words(tree, truth).tags, truth.scored.tags, strict=False)
            scores.right_tags += sum(tag == wanted != WORD_TAG for tag, wanted in pairs)
            scores.gold_tags += sum(tag != WORD_TAG for tag in truth.scored.tags)
            scores.has_tags |= any(tag != WORD_TAG for tag in tree.tags)
        return scores

    @property
    def f1(self) -> float:
        return _percent(2 * self.matched.total(), self.predicted.total() + self.gold.total())

    @property
    def tag_accuracy(self) -> float:
        return _percent(self.right_tags, self.gold_tags)

    def to_dict(self) -> dict[str, Any]:
        by_label = {
            label: {
                "f1": _percent(2 * self.matched[label], total),
                "precision": _percent(self.matched[label], self.predicted[label]),
                "recall": _percent(self.matched[label], self.gold[label]),
                "gold": self.gold[label],
            }
            for label, total in (self.gold + self.predicted).most_common()
        }
        return {
            "labelled_f1": self.f1,
            "labelled_precision": _percent(self.matched.total(), self.predicted.total()),
            "labelled_recall": _percent(self.matched.total(), self.gold.total()),
            "by_label": by_label,
            **({"tag_accuracy": self.tag_accuracy} if self.has_tags and self.gold_tags else {}),
        }
