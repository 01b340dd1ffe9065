"""The loss of each network of spans, on a batch of examples."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn import functional

from ..charts.headed import headed_marginals
from ..charts.tree_crf import sloping
from ..encoders.devices import quick_arithmetic
from ..models.networks import NO_PHRASE, LabellerDesign
from ..parsing.decoding import Spans, spans_where
from ..parsing.labelling import shape_of
from ..parsing.network import Padding, on_device
from ..parsing.refined.labeller import Labeller
from ..parsing.refined.scorer import SpanScorer
from ..trees import Span
from ..trees.tree import crossing_chart
from .answers import CERTAIN, UNKNOWN, Answers
from .examples import Example
from .ragged import Ragged
from .student import Student, token_numbers

_RULED_OUT, _RAREST_SPAN, _SAFE_LEAD = -1e3, 12, 1.0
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
    labeller: Labeller, batch: Sequence[Example], spared: Unseen | None = None
) -> Tensor:
    """It is not taught that a `spared` label, tag or role is rare."""
    states = labeller.states_of([e.source.with_layers(labeller.design.layers) for e in batch])
    return labeller_error(labeller, states, Answers.of(batch, labeller.design), spared)


def labeller_error(
    labeller: Labeller,
    states: Float[Tensor, "all_tokens layers width"],
    answers: Answers,
    spared: Unseen | None = None,
) -> Tensor:
    spared, padding, leaves = (
        spared or Unseen(),
        Padding(answers.tokens.sizes, states),
        answers.leaves,
    )
    chances, chains = _chances(answers), _chains(answers)
    chances[(chains > 0) & (chances == 0)] = 1  # A filler counts as a phrase.
    spans, weights = _sampled_spans(answers, chances)
    places = answers.tokens.starts[leaves.examples] + leaves.columns[0]
    with quick_arithmetic(states.device):
        vectors = labeller(states, padding)
        of_leaves = vectors.index_select(0, on_device(places, states))
        hidden = labeller.span_vectors(of_leaves, leaves.sizes, spans)
        scores = labeller.chain_scores(hidden, spans)
    right, chance = on_device(chains[spans], states), on_device(chances[spans], states)
    logs = _sparing(scores, right, spared.chains).log_softmax(-1)
    # Whether a span is a phrase is learnt from its chance, and which one from the tree.
    of_any = logs[:, 1:].clamp(min=_RULED_OUT).logsumexp(-1)
    of_chain = logs.gather(1, right.clamp(min=0)[:, None])[:, 0] - of_any
    gains = (1 - chance) * logs[:, 0] + chance * of_any + (right > 0) * of_chain
    rows = np.zeros(chains.shape, int)
    rows[spans] = np.arange(len(weights))
    of_phrases = rows[answers.phrases.examples, *answers.phrases.columns[:2]]
    phrases = hidden.index_select(0, on_device(of_phrases, states))
    loss = _role_loss(labeller, phrases, answers, spared.roles) - gains @ on_device(weights, states)
    return (loss + _token_loss(labeller, vectors, padding, answers, spared.tags)) / len(vectors)


def _chances(answers: Answers) -> Float[np.ndarray, "batch gaps gaps"]:
    """Return how likely each span is to be a phrase: as the teacher says, or else as the tree."""
    sizes = answers.leaves.sizes
    chart = np.zeros((len(sizes), *2 * [sizes.max() + 1]), np.float32)
    chart[answers.phrases.examples, *answers.phrases.columns[:2]] = 1
    starts, ends, chances = answers.chances.columns
    chart[answers.chances.examples, starts, ends] = chances / CERTAIN
    return chart


def _chains(answers: Answers) -> Int[np.ndarray, "batch gaps gaps"]:
    gaps = np.arange(answers.leaves.sizes.max() + 1)
    chart = answers.kinds.columns[2, :, None, None] * (gaps - gaps[:, None] > 1)
    starts, ends, chains = answers.phrases.columns
    chart[answers.phrases.examples, starts, ends] = chains
    return chart


def _sampled_spans(
    answers: Answers, chances: Float[np.ndarray, "batch gaps gaps"]
) -> tuple[Spans, Float[np.ndarray, " spans"]]:
    """Return a sample of the spans, and weights that undo the sampling.

    Most spans cross many brackets. Those are easy, so few of them are read.
    """
    weights = crossings(answers.phrases, chances.shape[1]).clip(1, _RAREST_SPAN).astype(np.float32)
    weights[answers.chances.examples, *answers.chances.columns[:2]] = 1
    is_read = torch.rand(weights.shape).numpy() * weights < 1
    is_read[(answers.kinds.columns[0] == 0) | (answers.asked.sizes > 0)] = False
    for listed in (answers.asked, answers.phrases):
        cells = listed.examples, *listed.columns[:2]
        is_read[cells], weights[cells] = True, 1
    spans = spans_where(is_read, answers.leaves.sizes)
    return spans, weights[spans]


def crossings(phrases: Ragged, gaps: int) -> Int[np.ndarray, "batch gaps gaps"]:
    """Count the phrases that each span crosses. The spans across a phrase are two rectangles."""
    corners = np.zeros((len(phrases.sizes), gaps + 1, gaps + 1), np.int16)
    start, end = phrases.columns[:2]
    for top, bottom, left, right in (0, start, start + 1, end), (start + 1, end, end + 1, gaps):
        for row, column, sign in (
            (top, left, 1),
            (top, right, -1),
            (bottom, left, -1),
            (bottom, right, 1),
        ):
            np.add.at(corners, (phrases.examples, np.asarray(row), np.asarray(column)), sign)
    return corners.cumsum(1, np.int16).cumsum(2, np.int16)[:, :-1, :-1]


def student_loss(student: Student, batch: Sequence[Example]) -> Tensor:
    tokens = token_numbers(student.lexicon, (example.sentence for example in batch))
    return student_error(student, tokens, Answers.of(batch, student.design))


def student_error(student: Student, tokens: Ragged, answers: Answers) -> Tensor:
    padding, sizes = Padding(tokens.sizes, student.widths), answers.leaves.sizes
    leaves, chances = answers.leaves.padded()[..., 0], _chances(answers)
    with quick_arithmetic(student.widths.device):
        vectors = student(tokens, padding)
        gaps = student.gaps(vectors, padding)
        scores = student.span_scores(gaps, on_device(leaves, gaps))
    # In a binary tree, single words are no phrases. The whole always is one.
    places = np.arange(chances.shape[1])
    is_asked = places - places[:, None] >= (1 if student.design.chains else 2)
    is_asked = is_asked & (places <= (sizes * answers.kinds.columns[0])[:, None, None])
    is_asked[np.arange(len(sizes)), 0, sizes] = False
    wanted, asked = on_device(chances, gaps), on_device(is_asked, gaps).float()
    loss = functional.binary_cross_entropy_with_logits(scores, wanted, asked, reduction="sum")
    if student.design.chains:
        rows, (starts, ends, chains) = answers.phrases.examples, answers.phrases.columns
        shapes = shape_of(ends - starts, sizes[rows])
        phrases = np.column_stack([rows, leaves[rows, starts], leaves[rows, ends - 1] + 1, shapes])
        with quick_arithmetic(gaps.device):
            hidden = student.phrase_vectors(gaps, on_device(phrases, gaps))
            guesses = student.output(hidden).float()
        loss = loss + functional.cross_entropy(guesses, on_device(chains, gaps), reduction="sum")
        loss = loss + _role_loss(student, hidden, answers)
    loss = loss + _token_loss(student, padding.removed(vectors), padding, answers)
    return loss / len(tokens.values)


def _role_loss(
    network: Labeller | Student,
    hidden: Float[Tensor, "phrases size"],
    answers: Answers,
    spared: Tensor | None = None,
) -> Tensor | float:
    if network.functions is None:
        return 0.0
    has_role, is_asked = np.zeros((2, len(hidden), len(network.design.roles)), np.float32)
    rows, roles = answers.roles.columns
    has_role[answers.phrases.starts[answers.roles.examples] + rows, roles] = 1
    is_asked[:] = answers.kinds.columns[1, answers.phrases.examples, None]
    if spared is not None:
        is_asked[:, spared.numpy()] = 0
    wanted, asked = on_device(has_role, hidden), on_device(is_asked, hidden)
    odds = network.functions(hidden.float())
    return functional.binary_cross_entropy_with_logits(odds, wanted, asked, reduction="sum")


def _token_loss(
    network: Labeller | Student,
    vectors: Float[Tensor, "all_tokens size"],
    padding: Padding,
    answers: Answers,
    spared_tags: Tensor | None = None,
) -> Tensor | float:
    """Return the loss on tags, heads and arcs."""
    tags, heads, relations = on_device(answers.tokens.columns, vectors)
    choices: list[tuple[Tensor, Tensor]] = []
    if network.tagger is not None:
        choices.append((_sparing(network.tagger(vectors), tags, spared_tags), tags))
    if network.heads is not None:  # Each phrase chooses its head among its tokens.
        pieces = on_device(answers.heads.examples, vectors)
        starts, ends, chosen = on_device(answers.heads.columns, vectors)
        scores = functional.embedding(pieces, padding.added(network.heads(vectors))[..., 0])
        places = torch.arange(scores.shape[1], device=vectors.device)
        is_outside = (places < starts[:, None]) | (places >= ends[:, None])
        choices.append((_HEAD_SCALE * scores.masked_fill(is_outside, -math.inf), chosen))
    if network.arcs is not None:
        known = answers.tokens.columns[1]
        offsets = np.where(known == UNKNOWN, 0, known - answers.tokens.places)
        with quick_arithmetic(vectors.device):
            scores = network.arcs(padding.added(vectors))
            choices.append((network.arcs.relation_scores(vectors, offsets), relations))
        scores = scores.masked_fill(on_device(~padding.is_token[:, None], vectors), -math.inf)
        choices.append((padding.removed(scores), heads))
    return sum(functional.cross_entropy(*choice, reduction="sum") for choice in choices)


def _sparing(scores: Tensor, right: Tensor, spared: Tensor | None) -> Tensor:
    """Take the spared classes out of the loss, wherever the right one is ahead of them."""
    if spared is None:
        return scores
    behind = scores < scores.gather(1, right.clamp(min=0)[:, None]) - _SAFE_LEAD
    return scores.masked_fill(spared.to(behind) & behind, -math.inf)
