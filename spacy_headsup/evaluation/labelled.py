"""Labelled brackets and tags, counted as EVALB counts them with Collins's settings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..trees import GoldTree, Node, Tree
from ..trees.tree import WORD_TAG
from .scores import over_scored_words

CONVENTIONS = (
    "Labelled F1 pools all brackets, as EVALB does with COLLINS.prm: one-word phrases and "
    "sentences count, TOP and function tags do not, and PRT is ADVP. Of Penn's punctuation it "
    "deletes only the tags , : . and the quotes."
)
_SAME_LABEL, _DELETED_LABELS = {"PRT": "ADVP"}, {"TOP", "ROOT"}


def as_counted(nodes: Iterable[Node]) -> list[Node]:
    kept = (node for node in nodes if node.label not in _DELETED_LABELS)
    return [node._replace(label=_SAME_LABEL.get(node.label, node.label)) for node in kept]


def _checked(tree: Tree, gold: Tree) -> Iterator[tuple[Node, bool]]:
    unmatched = Counter(node[:3] for node in as_counted(gold.nodes))
    for node in as_counted(tree.nodes):
        unmatched[node[:3]] -= 1
        yield node, unmatched[node[:3]] >= 0


def checked_nodes(tree: Tree, truth: GoldTree) -> Iterator[tuple[Node, bool]]:
    """Yield each node over the scored words, and whether it is right. A gold node matches once."""
    return _checked(over_scored_words(tree, truth), truth.scored)


def _as_in_evalb(tree: Tree, truth: GoldTree) -> tuple[Tree, Tree]:
    """A prediction that lacks the punctuation can only be compared over the words."""
    if truth.is_in_evalb and len(tree) in (0, len(truth.tree)):
        kept = truth.is_in_evalb
        return tree.select(kept) if tree.tokens else tree, truth.tree.select(kept)
    return over_scored_words(tree, truth), truth.scored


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
            ours, theirs = _as_in_evalb(tree, truth)
            scores.gold.update(node.label for node in as_counted(theirs.nodes))
            for node, is_right in _checked(ours, theirs):
                scores.predicted[node.label] += 1
                scores.matched[node.label] += is_right
            # A sentence that the parser failed on has no tags, so all of them are wrong.
            pairs = zip(over_scored_words(tree, truth).tags, truth.scored.tags, strict=False)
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
