"""The one decoder: from any method's scores to trees."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ..charts.cky import Chart, best_trees, uncrossed_best
from ..trees import Node, Sentence, Span, Tree
from ..trees.punctuation import with_tagged_punctuation
from ..trees.tree import PHRASE_LABEL, as_nodes, span_within

# More than any one span can score, so that a span with this bonus is in every tree.
FORCED = 1e4

# The nodes over a piece's words or, from a method that gives tags, the tree over all its tokens.
Parse = Sequence[Node] | Tree
# For each piece, the spans of its words that must be nodes.
Whole = Sequence[Iterable[Span]]


class Spans(NamedTuple):
    """Spans of leaves, each in one of a batch's pieces. It can index the batch's charts."""

    pieces: Int[np.ndarray, " spans"]
    starts: Int[np.ndarray, " spans"]
    ends: Int[np.ndarray, " spans"]

    @classmethod
    def of(cls, each: Iterable[Iterable[Span]]) -> "Spans":
        rows = [(piece, *span) for piece, own in enumerate(each) for span in own]
        return cls(*np.array(rows, np.intp).reshape(-1, 3).T)

    def select(self, which: np.ndarray) -> "Spans":
        return Spans(*(own[which] for own in self))


class Labels(NamedTuple):
    """A row for each node. Those of one span follow each other, outermost first."""

    spans: Int[np.ndarray, " nodes"]
    names: Sequence[str]
    confidences: Float[np.ndarray, " nodes"]


@dataclass(frozen=True)
class Scores:
    """What a method says of a batch of pieces."""

    # How likely each span of the leaves is to be a phrase. The padding is not read.
    phrases: Float[np.ndarray, "pieces gaps gaps"]
    # It labels the chosen spans, given how likely each is. Without one, the trees are binary.
    labeller: Callable[[Spans, Float[np.ndarray, " spans"]], Labels] | None = None
    tags: Sequence[Sequence[str]] | None = None
    # The places of the tokens that are bracketed. By default those are the words.
    leaves: Sequence[Sequence[int]] | None = None

    @classmethod
    def of(cls, charts: Sequence[Chart]) -> "Scores":
        phrases = np.zeros((len(charts), *2 * [max(map(len, charts))]))
        for row, chart in zip(phrases, charts, strict=True):
            row[: len(chart), : len(chart)] = chart
        return cls(phrases)


def holding(log_odds: Chart, whole: Iterable[Span]) -> Chart:
    """Return log-odds under which every tree has the `whole` spans."""
    forced = log_odds.copy()
    for span in whole:
        forced[span] += FORCED
    return forced


def decode(scores: Scores, sentences: Sequence[Sentence], whole: Whole) -> Sequence[Parse]:
    """Return for each piece the tree with the most correct spans in expectation."""
    leaves = scores.leaves or [own.word_positions for own in sentences]
    sizes = list(map(len, leaves))
    needed = Spans.of(
        [(0, len(own)), *(_over_leaves(sentence, own, span) for span in spans)]
        for sentence, own, spans in zip(sentences, leaves, whole, strict=True)
    )
    gains = scores.phrases.astype(float)
    gains[needed] = FORCED
    spans = _flat(gains, sizes) if scores.labeller else Spans.of(best_trees(gains, sizes))
    chances = np.minimum(gains[spans], 1)
    if scores.labeller:
        labels = scores.labeller(spans, chances)
        spans, names, chances = spans.select(labels.spans), labels.names, labels.confidences
    else:
        names = [PHRASE_LABEL] * len(chances)
    rows = zip(spans.starts.tolist(), spans.ends.tolist(), names, chances.tolist(), strict=True)
    nodes = cut_into(list(rows), np.bincount(spans.pieces, minlength=len(sentences)))
    if scores.tags is None:
        return [list(as_nodes(own)) for own in nodes]
    tokens = (own.tokens for own in sentences)
    return list(map(with_tagged_punctuation, tokens, leaves, nodes, scores.tags))


def cut_into(values: list[Any] | np.ndarray, sizes: Int[np.ndarray, " parts"]) -> list[list[Any]]:
    listed = values if isinstance(values, list) else values.tolist()
    return [listed[first:after] for first, after in pairwise([0, *sizes.cumsum().tolist()])]


def _flat(chances: Float[np.ndarray, "pieces gaps gaps"], sizes: Sequence[int]) -> Spans:
    """A flat tree gains only by the spans that are more likely phrases than not."""
    likely = Spans(*np.nonzero(chances > 0.5))
    ends_in_piece = likely.ends <= np.array(sizes)[likely.pieces]
    likely = likely.select((likely.starts < likely.ends) & ends_in_piece)
    is_kept = uncrossed_best(*likely, chances[likely] - 0.5)
    in_preorder = np.lexsort((-likely.ends, likely.starts, likely.pieces))
    return likely.select(in_preorder[is_kept[in_preorder]])


def _over_leaves(sentence: Sentence, leaves: Sequence[int], words: Span) -> Span:
    first, last = (sentence.word_positions[at] for at in (words[0], words[1] - 1))
    return span_within(leaves, (first, last + 1))
