"""The loss of each network of spans, on a batch of examples."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ..charts.headed import headed_marginals
from ..charts.tree_crf import sloping
from ..encoders.devices import quick_arithmetic
from ..models.networks import NO_PHRASE, Chain, LabellerDesign
from ..parsing.decoding import Spans
from ..parsing.labelling import shape_of, tagged_leaves
from ..parsing.refined.labeller import Labeller
from ..parsing.refined.scorer import SpanScorer
from ..trees import Span
from ..trees.tree import crossing_chart
from .examples import Example
from .student import Student

_RULED_OUT, _UNKNOWN, _RAREST_SPAN, _SAFE_LEAD = -1e3, -100, 12, 1.0


def scorer_loss(scorer: SpanScorer, batch: Sequence[Example]) -> Tensor:
    """Whole trees and partial ones take the same loss."""
    words = [own.sentence.word_positions for own in batch]
    scores, arcs = scorer([own.source.with_layers(scorer.design.layers) for own in batch])
    return bracket_loss(scores, arcs, list(map(len, words)), map(Example.chains, batch, words))


def bracket_loss(
    scores: Tensor, arcs: Tensor, lengths: Sequence[int], brackets: Iterable[Iterable[Span]]
) -> Tensor:
    """Return minus the log probability, per word, that a tree crosses none of its brackets."""
    crossing = np.stack([crossing_chart(scores.shape[1] - 1, spans) for spans in brackets])
    allowed = scores + _RULED_OUT * torch.from_numpy(crossing).to(scores)
    log_all, log_allowed = (log_partition(each, arcs, lengths) for each in (scores, allowed))
    return (log_all - log_allowed).sum() / sum(lengths)


def log_partition(
    spans: Float[Tensor, "batch words+1 words+1"],
    arcs: Float[Tensor, "batch words words"],
    lengths: Sequence[int],
) -> Float[Tensor, " batch"]:
    """Return the log of each sentence's sum over trees. The marginals are its gradient."""
    scores, arc_scores = spans.detach().cpu().numpy(), arcs.detach().cpu().numpy()
    by_span, by_arc, values = np.zeros(spans.shape), np.zeros(arcs.shape), np.zeros(len(spans))
    for row, words in enumerate(lengths):
        own_spans, own_arcs = np.s_[row, : words + 1, : words + 1], np.s_[row, :words, :words]
        by_span[own_spans], by_arc[own_arcs], values[row] = headed_marginals(
            scores[own_spans], arc_scores[own_arcs]
        )
    return torch.from_numpy(values).to(spans) + sloping(spans, by_span) + sloping(arcs, by_arc)


class Unseen(NamedTuple):
    """Marks the chains and the tags that a labeller knows and no example has."""

    chains: Tensor | None = None
    tags: Tensor | None = None

    @classmethod
    def among(cls, design: LabellerDesign, examples: Iterable[Example]) -> "Unseen":
        chains, tags = {NO_PHRASE}, set[str]()
        for own in examples:
            chains |= {own.filler, *own.chains(own.leaves).values()}
            tags |= set(own.tags)
        return cls(
            torch.tensor([own not in chains for own in design.chains]),
            torch.tensor([own not in tags for own in design.tags]),
        )


def labeller_loss(
    labeller: Labeller, batch: Sequence[Example], spared: Unseen | None = None
) -> Tensor:
    """It is not taught that a `spared` label or tag is rare."""
    design, device, spared = labeller.design, labeller.prior.device, spared or Unseen()
    numbers, leaves = _numbered(design.chains), [own.leaves for own in batch]
    each = (_sampled_spans(*pair, numbers) for pair in zip(batch, leaves, strict=True))
    edges, chains, weights = zip(*each, strict=True)
    pieces = np.repeat(np.arange(len(batch)), list(map(len, chains)))
    spans = Spans(pieces, *np.hstack(edges))
    with quick_arithmetic(device):
        vectors = labeller([own.source.with_layers(design.layers) for own in batch])
        scores = labeller.span_scores(vectors, list(map(len, batch)), leaves, spans)
    right, weight = (torch.from_numpy(np.hstack(own)).to(device) for own in (chains, weights))
    losses = functional.cross_entropy(
        _sparing(scores, right, spared.chains), right, reduction="none"
    )
    return (losses @ weight + _tag_loss(labeller, vectors, batch, spared.tags)) / len(vectors)


def _sampled_spans(
    example: Example, leaves: Sequence[int], numbers: Mapping[Chain, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a sample of the spans, their chains, and weights that undo the sampling."""
    chart = np.full((len(leaves) + 1, len(leaves) + 1), numbers[example.filler])
    np.fill_diagonal(chart[:, 1:], numbers[NO_PHRASE])
    crossed = np.zeros(chart.shape, np.float32)
    for (start, end), labels in example.chains(leaves).items():
        chart[start, end] = numbers.get(labels) or numbers[labels[:1]]
        crossed[:start, start + 1 : end] += 1
        crossed[start + 1 : end, end + 1 :] += 1
    if example.brackets is not None:
        spans = np.array([*example.brackets, *pairwise(range(len(leaves) + 1))]).T
        return spans, chart[*spans], np.ones(spans.shape[1], np.float32)
    # Most spans cross many brackets. Those are easy, so few of them are read.
    spans = np.array(np.triu_indices(len(chart), 1))
    weights = crossed[*spans].clip(1, _RAREST_SPAN)
    is_read = torch.rand(len(weights)).numpy() * weights < 1
    return spans[:, is_read], chart[*spans][is_read], weights[is_read]


def student_loss(student: Student, batch: Sequence[Example]) -> Tensor:
    design, device = student.design, student.widths.device
    sentences, numbers = [own.sentence for own in batch], _numbered(design.chains)
    leaves = [tagged_leaves(own.sentence, own.tags, design.word_tags) for own in batch]
    with quick_arithmetic(device):
        vectors = student(sentences)
        gaps = student.gaps(vectors, list(map(len, sentences)))
        scores = student.span_scores(
            gaps, pad_sequence(list(map(torch.tensor, leaves)), True).to(device)
        )
    is_phrase, is_asked = np.zeros((2, *scores.shape), np.float32)
    phrases = []
    for row, (example, own) in enumerate(zip(batch, leaves, strict=True)):
        is_asked[row, :, : len(own) + 1] = 1
        is_asked[row, 0, len(own)] = 0
        for (start, end), labels in example.chains(own).items():
            is_phrase[row, start, end] = 1
            if (number := numbers.get(labels, numbers.get(labels[:1]))) is not None:
                shape = shape_of(end - start, len(own))
                phrases.append((row, own[start], own[end - 1] + 1, shape, number))
    # In a binary tree, single words are no phrases.
    asked = torch.from_numpy(np.triu(is_asked, 1 if design.chains else 2)).to(device)
    wanted = torch.from_numpy(is_phrase).to(device)
    loss = functional.binary_cross_entropy_with_logits(scores, wanted, asked, reduction="sum")
    if phrases:
        table = torch.tensor(phrases, device=device)
        with quick_arithmetic(device):
            guesses = student.chain_scores(gaps, table[:, :4])
        loss = loss + functional.cross_entropy(guesses, table[:, 4], reduction="sum")
    tokens = torch.cat([row[: len(own)] for row, own in zip(vectors, batch, strict=True)])
    return (loss + _tag_loss(student, tokens, batch)) / len(tokens)


def _numbered(values: Iterable[Any]) -> dict[Any, int]:
    return {value: number for number, value in enumerate(values)}


def _tag_loss(
    network: Labeller | Student,
    vectors: Float[Tensor, "all_tokens size"],
    batch: Sequence[Example],
    spared: Tensor | None = None,
) -> Tensor | float:
    if network.tagger is None:
        return 0.0
    numbers = _numbered(network.design.tags)
    tags = [numbers.get(tag, _UNKNOWN) for own in batch for tag in own.tags]
    right = torch.tensor(tags, device=vectors.device)
    guesses = _sparing(network.tagger(vectors), right, spared)
    return functional.cross_entropy(guesses, right, reduction="sum")


def _sparing(scores: Tensor, right: Tensor, spared: Tensor | None) -> Tensor:
    """Take the spared classes out of the loss, wherever the right one is ahead of them."""
    if spared is None:
        return scores
    behind = scores < scores.gather(1, right.clamp(min=0)[:, None]) - _SAFE_LEAD
    return scores.masked_fill(spared.to(behind) & behind, -math.inf)
