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
from ..trees.tree import crossing_chart, span_within
from .examples import Example
from .student import Student

_RULED_OUT, _UNKNOWN, _RAREST_SPAN, _SAFE_LEAD = -1e3, -100, 12, 1.0
# A few trees give few steps, in which scores that start at 0 must move far apart.
_HEAD_SCALE = 8


def scorer_loss(scorer: SpanScorer, batch: Sequence[Example]) -> Tensor:
    """Whole trees and partial ones take the same loss."""
    words = [example.sentence.word_positions for example in batch]
    scores, arcs = scorer([example.source.with_layers(scorer.design.layers) for example in batch])
    return bracket_loss(scores, arcs, list(map(len, words)), map(Example.chains, batch, words))


def bracket_loss(
    scores: Tensor, arcs: Tensor, lengths: Sequence[int], brackets: Iterable[Iterable[Span]]
) -> Tensor:
    """Return minus the log probability, per word, that a tree crosses none of its brackets."""
    crossing = np.stack([crossing_chart(scores.shape[1] - 1, spans) for spans in brackets])
    allowed = scores + _RULED_OUT * torch.from_numpy(crossing).to(scores)
    log_all, log_allowed = (log_partition(chart, arcs, lengths) for chart in (scores, allowed))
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
        span_cells, arc_cells = np.s_[row, : words + 1, : words + 1], np.s_[row, :words, :words]
        by_span[span_cells], by_arc[arc_cells], values[row] = headed_marginals(
            scores[span_cells], arc_scores[arc_cells]
        )
    return torch.from_numpy(values).to(spans) + sloping(spans, by_span) + sloping(arcs, by_arc)


class Unseen(NamedTuple):
    """Marks the chains, the tags and the roles that a labeller knows and no example has."""

    chains: Tensor | None = None
    tags: Tensor | None = None
    roles: Tensor | None = None

    @classmethod
    def among(cls, design: LabellerDesign, examples: Iterable[Example]) -> "Unseen":
        chains, tags, functions = {NO_PHRASE}, set[str](), set[str]()
        for example in examples:
            chains |= {example.filler, *example.chains(example.leaves).values()}
            tags |= set(example.tags)
            functions |= {function for _, (_, function) in example.roles(example.leaves) or ()}
        return cls(
            torch.tensor([chain not in chains for chain in design.chains]),
            torch.tensor([tag not in tags for tag in design.tags]),
            torch.tensor([function not in functions for _, function in design.roles]),
        )


def labeller_loss(
    labeller: Labeller,
    batch: Sequence[Example],
    spared: Unseen | None = None,
    marks: Float[Tensor, "all_tokens size"] | None = None,
) -> Tensor:
    """It is not taught that a `spared` label, tag or role is rare."""
    design, device, spared = labeller.design, labeller.prior.device, spared or Unseen()
    numbers, leaves = _numbered(design.chains), [example.leaves for example in batch]
    sampled = (_sampled_spans(*pair, numbers) for pair in zip(batch, leaves, strict=True))
    edges, chains, weights = zip(*sampled, strict=True)
    pieces = np.repeat(np.arange(len(batch)), list(map(len, chains)))
    spans = Spans(pieces, *np.hstack(edges))
    with quick_arithmetic(device):
        vectors = labeller([example.source.with_layers(design.layers) for example in batch], marks)
        hidden = labeller.span_vectors(vectors, list(map(len, batch)), leaves, spans)
        scores = labeller.chain_scores(hidden, spans)
    right, weight = (torch.from_numpy(np.hstack(arrays)).to(device) for arrays in (chains, weights))
    losses = functional.cross_entropy(
        _sparing(scores, right, spared.chains), right, reduction="none"
    )
    is_phrase = np.hstack(chains) != numbers[NO_PHRASE]
    phrases, of_phrases = spans.select(is_phrase), hidden[torch.from_numpy(is_phrase)]
    loss = losses @ weight + _role_loss(labeller, of_phrases, phrases, batch, leaves, spared.roles)
    loss = loss + _tag_loss(labeller, vectors, batch, spared.tags)
    return (loss + _head_loss(labeller, vectors, batch)) / len(vectors)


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
    sentences, numbers = [example.sentence for example in batch], _numbered(design.chains)
    leaves = [tagged_leaves(example.sentence, example.tags, design.word_tags) for example in batch]
    with quick_arithmetic(device):
        vectors = student(sentences)
        gaps = student.gaps(vectors, list(map(len, sentences)))
        scores = student.span_scores(
            gaps, pad_sequence(list(map(torch.tensor, leaves)), True).to(device)
        )
    is_phrase, is_asked = np.zeros((2, *scores.shape), np.float32)
    phrases, spans = [], []
    for row, (example, places) in enumerate(zip(batch, leaves, strict=True)):
        is_asked[row, :, : len(places) + 1] = 1
        is_asked[row, 0, len(places)] = 0
        for (start, end), labels in example.chains(places).items():
            is_phrase[row, start, end] = 1
            if (number := numbers.get(labels, numbers.get(labels[:1]))) is not None:
                shape = shape_of(end - start, len(places))
                phrases.append((row, places[start], places[end - 1] + 1, shape, number))
                spans.append((row, start, end))
        for start, end, chance in example.chances:
            is_phrase[row, *span_within(places, (start, end))] = chance
    # In a binary tree, single words are no phrases.
    asked = torch.from_numpy(np.triu(is_asked, 1 if design.chains else 2)).to(device)
    wanted = torch.from_numpy(is_phrase).to(device)
    loss = functional.binary_cross_entropy_with_logits(scores, wanted, asked, reduction="sum")
    if phrases:
        table = torch.tensor(phrases, device=device)
        with quick_arithmetic(device):
            hidden = student.phrase_vectors(gaps, table[:, :4])
            guesses = student.output(hidden).float()
        loss = loss + functional.cross_entropy(guesses, table[:, 4], reduction="sum")
        loss = loss + _role_loss(student, hidden, Spans(*np.array(spans).T), batch, leaves)
    tokens = torch.cat([row[: len(example)] for row, example in zip(vectors, batch, strict=True)])
    loss = loss + _tag_loss(student, tokens, batch) + _head_loss(student, tokens, batch)
    return loss / len(tokens)


def _role_loss(
    network: Labeller | Student,
    hidden: Float[Tensor, "phrases size"],
    phrases: Spans,
    batch: Sequence[Example],
    leaves: Sequence[Sequence[int]],
    spared: Tensor | None = None,
) -> Tensor | float:
    if network.functions is None:
        return 0.0
    numbers = _numbered(network.design.roles)
    rows = _numbered(zip(*(column.tolist() for column in phrases), strict=True))
    has_role, is_asked = np.zeros((2, len(rows), len(numbers)), np.float32)
    for piece, roles in enumerate(map(Example.roles, batch, leaves)):
        is_asked[phrases.pieces == piece] = roles is not None
        for span, role in roles or ():
            if (piece, *span) in rows and role in numbers:
                has_role[rows[piece, *span], numbers[role]] = 1
    if spared is not None:
        is_asked[:, spared.numpy()] = 0
    wanted, asked = (torch.from_numpy(array).to(hidden.device) for array in (has_role, is_asked))
    odds = network.functions(hidden.float())
    return functional.binary_cross_entropy_with_logits(odds, wanted, asked, reduction="sum")


def _head_loss(
    network: Labeller | Student, vectors: Float[Tensor, "all_tokens size"], batch: Sequence[Example]
) -> Tensor | float:
    """Each phrase chooses its head among its tokens."""
    if network.heads is None:
        return 0.0
    rows = [(piece, *row) for piece, example in enumerate(batch) for row in example.heads()]
    pieces, starts, ends, heads = torch.tensor(rows).long().view(-1, 4).to(vectors.device).T
    scores = pad_sequence(list(network.heads(vectors)[:, 0].split(list(map(len, batch)))), True)
    places = torch.arange(scores.shape[1], device=vectors.device)
    is_outside = (places < starts[:, None]) | (places >= ends[:, None])
    within = _HEAD_SCALE * functional.embedding(pieces, scores).masked_fill(is_outside, -math.inf)
    return functional.cross_entropy(within, heads, reduction="sum")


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
    tags = [numbers.get(tag, _UNKNOWN) for example in batch for tag in example.tags]
    right = torch.tensor(tags, device=vectors.device)
    guesses = _sparing(network.tagger(vectors), right, spared)
    return functional.cross_entropy(guesses, right, reduction="sum")


def _sparing(scores: Tensor, right: Tensor, spared: Tensor | None) -> Tensor:
    """Take the spared classes out of the loss, wherever the right one is ahead of them."""
    if spared is None:
        return scores
    behind = scores < scores.gather(1, right.clamp(min=0)[:, None]) - _SAFE_LEAD
    return scores.masked_fill(spared.to(behind) & behind, -math.inf)
