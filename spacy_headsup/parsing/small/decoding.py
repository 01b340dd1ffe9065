"""From the small model's scores to trees, a batch at a time."""

from collections.abc import Sequence

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ...charts.cky import best_trees
from ...trees import Node, Sentence, Span
from ...trees.punctuation import with_tagged_punctuation
from ...trees.tree import PHRASE_LABEL
from ..decoding import FORCED
from ..labels.decoding import calibrated, over_leaves, tagged_leaves
from ..method import Parse
from .network import Student, padded, shape_of

Chances = Float[np.ndarray, "batch leaves+1 leaves+1"]


@torch.inference_mode()
def small_trees(
    student: Student,
    sentences: Sequence[Sentence],
    whole: Sequence[Sequence[Span]],
    quickly: bool = False,
) -> Sequence[Parse]:
    """Return a tree for each sentence. Its `whole` spans, which are over its words, are nodes.

    `quickly` is for a model whose training has ended.
    """
    design, vectors = student.design, (student.quickly if quickly else student)(sentences)
    gaps = student.gaps(vectors, list(map(len, sentences)))
    leaves: list[Sequence[int]] = [own.word_positions for own in sentences]
    tags = []
    if student.tagger is not None:
        best = student.tagger(vectors).cpu().numpy().argmax(-1).tolist()
        tags = [
            [design.tags[n] for n in row[: len(s)]] for row, s in zip(best, sentences, strict=True)
        ]
        leaves = [
            tagged_leaves(*pair, design.word_tags) for pair in zip(sentences, tags, strict=True)
        ]
    chances = student.span_scores(gaps, padded(leaves, gaps.device)).sigmoid().cpu().numpy()
    # A flat tree gains only by the spans that are more likely phrases than not.
    gains = (np.maximum(chances - 0.5, 0) if design.chains else chances).astype(float)
    for row, (sentence, own) in enumerate(zip(sentences, leaves, strict=True)):
        for start, end in [(0, len(own)), *(over_leaves(sentence, own, s) for s in whole[row])]:
            gains[row, start, end], chances[row, start, end] = FORCED, 1.0
    trees = best_trees(gains, list(map(len, leaves)))
    if not design.chains:
        return [
            [Node(start, end, PHRASE_LABEL, own.item(start, end)) for start, end in tree]
            for tree, own in zip(trees, chances, strict=True)
        ]
    phrases = [
        [span for span in (*tree, *((n, n + 1) for n in range(len(own)))) if gain.item(span) > 0]
        for tree, own, gain in zip(trees, leaves, gains, strict=True)
    ]
    nodes = _labelled(student, gaps, leaves, phrases, chances)
    if not tags:
        return nodes
    return list(map(with_tagged_punctuation, (s.tokens for s in sentences), leaves, nodes, tags))


def _labelled(
    student: Student,
    gaps: Float[Tensor, "batch tokens+1 size"],
    leaves: Sequence[Sequence[int]],
    phrases: Sequence[Sequence[Span]],
    chances: Chances,
) -> list[list[Node]]:
    design = student.design
    table = np.array(
        [
            (row, own[start], own[end - 1] + 1, shape_of(start, end, len(own)), start, end)
            for row, (own, spans) in enumerate(zip(leaves, phrases, strict=True))
            for start, end in spans
        ]
    )
    scores = student.chain_scores(gaps, torch.from_numpy(table[:, :4]).to(gaps.device))
    by_chain = scores.softmax(-1).cpu()
    by_label = (by_chain @ student.has_label).numpy()
    is_phrase = chances[table[:, 0], table[:, 4], table[:, 5], None]
    sure = calibrated(is_phrase * by_label, *design.calibration)
    found: list[list[Node]] = [[] for _ in leaves]
    chosen = np.column_stack([table[:, [0, 4, 5]], by_chain.numpy().argmax(1)]).tolist()
    for number, (row, start, end, best) in enumerate(chosen):
        for label in design.chains[best]:
            found[row].append(Node(start, end, label, sure.item(number, student.labels[label])))
    return found
