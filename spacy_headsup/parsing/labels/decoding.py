"""From the labeller's scores to flat trees with tags."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch
from jaxtyping import Float, Int

from ...charts.cky import best_tree
from ...encoders.pieces import Encoded
from ...trees import Node, Sentence, Span, is_word
from ...trees.punctuation import with_tagged_punctuation
from ...trees.tree import WORD_TAG
from ..decoding import FORCED
from ..method import Parse
from .network import Design, Labeller, all_spans, with_single_leaves


@torch.no_grad()
def labelled_trees(
    labeller: Labeller,
    batch: Sequence[Encoded],
    whole: Sequence[Sequence[Span]],
    brackets: Sequence[Sequence[Node]] | None = None,
) -> list[Parse]:
    """Return a tree for each piece. Its phrases are among its `brackets`, if those are given.

    `whole` and `brackets` are over the piece's words.
    """
    design, sentences = labeller.design, [item.piece.sentence for item in batch]
    vectors = labeller([item.states for item in batch])
    every_tag = [WORD_TAG] * len(vectors)
    if labeller.tagger is not None:
        every_tag = [design.tags[best] for best in labeller.tagger(vectors).argmax(-1).tolist()]
    offsets = list(accumulate(map(len, sentences), initial=0))
    pieces = [
        _Piece(design, own, every_tag[start:end], None if brackets is None else brackets[number])
        for number, (own, (start, end)) in enumerate(zip(sentences, pairwise(offsets), strict=True))
    ]
    leaves = [torch.tensor(own.leaves) + at for own, at in zip(pieces, offsets, strict=False)]
    scores = labeller.span_scores(vectors, leaves, [own.spans for own in pieces])
    each = scores.softmax(-1).cpu().split([own.spans.shape[1] for own in pieces])
    return [p.tree(own.numpy(), spans) for p, own, spans in zip(pieces, each, whole, strict=True)]


class _Piece:
    """A piece's leaves, and the spans of them that may be phrases."""

    def __init__(
        self, design: Design, sentence: Sentence, tags: list[str], brackets: Sequence[Node] | None
    ) -> None:
        self.design, self.sentence, self.tags = design, sentence, tags
        self.leaves: Sequence[int] = sentence.word_positions
        self.support = {node.span: node.confidence for node in brackets or ()}
        if brackets is None:
            self.leaves = tagged_leaves(sentence, tags, design.word_tags)
            self.spans = all_spans(len(self.leaves))
        else:
            self.spans = with_single_leaves(self.support, len(self.leaves))

    def tree(self, chances: Float[np.ndarray, "spans chains"], whole: Sequence[Span]) -> Parse:
        """Choose the spans, of which none cross, whose chances of being a phrase sum highest."""
        size, (starts, ends) = len(self.leaves), self.spans.numpy()
        needed = {(0, size), *(over_leaves(self.sentence, self.leaves, own) for own in whole)}
        gains, rows = np.zeros((size + 1, size + 1)), np.zeros((size + 1, size + 1), int)
        gains[starts, ends] = np.maximum(0.5 - chances[:, 0], 0)
        rows[starts, ends] = np.arange(len(starts))
        for span in needed:
            gains[span] = FORCED
        alone = ((leaf, leaf + 1) for leaf in range(size))
        spans = [span for span in (*best_tree(gains), *alone) if gains[span] > 0]
        nodes = self._nodes(spans, chances[rows[tuple(zip(*spans, strict=True))]], needed)
        if not self.design.tags:
            return nodes
        return with_tagged_punctuation(self.sentence.tokens, self.leaves, nodes, self.tags)

    def _nodes(
        self, spans: Sequence[Span], chances: Float[np.ndarray, "spans chains"], needed: set[Span]
    ) -> list[Node]:
        design = self.design
        best: Int[np.ndarray, " spans"] = 1 + chances[:, 1:].argmax(axis=1)
        found = [(row, label) for row, own in enumerate(best) for label in design.chains[own]]
        if design.calibration is None:
            phrase = [
                1.0 if s in needed else 1 - p for s, p in zip(spans, chances[:, 0], strict=True)
            ]
            sure = [self.support.get(spans[row], 1.0) * float(phrase[row]) for row, _ in found]
        else:
            own = np.array([chances[row] @ design.chains_with[label] for row, label in found])
            sure = calibrated(own, *design.calibration).tolist()
        return [Node(*spans[row], label, p) for (row, label), p in zip(found, sure, strict=True)]


def tagged_leaves(sentence: Sentence, tags: Sequence[str], word_tags: Collection[str]) -> list[int]:
    """Return the places of the words, and of the marks that are tagged as words are."""
    tagged = enumerate(zip(sentence.tokens, tags, strict=True))
    return [at for at, (token, tag) in tagged if is_word(token) or tag in word_tags]


def over_leaves(sentence: Sentence, leaves: Sequence[int], words: Span) -> Span:
    first, last = (sentence.word_positions[at] for at in (words[0], words[1] - 1))
    return bisect_left(leaves, first), bisect_left(leaves, last) + 1


def log_odds(chances: Float[np.ndarray, " nodes"]) -> Float[np.ndarray, " nodes"]:
    bounded = chances.clip(1e-6, 1 - 1e-6)
    return np.log(bounded / (1 - bounded))


def calibrated(
    chances: Float[np.ndarray, " nodes"], slope: float, intercept: float
) -> Float[np.ndarray, " nodes"]:
    return 1 / (1 + np.exp(-slope * log_odds(chances) - intercept))
