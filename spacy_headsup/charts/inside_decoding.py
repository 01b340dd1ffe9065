"""Marginals and best trees of a PCFG, read off the gradients of the inside algorithm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor

from .cky import best_tree
from .inside import MAX, SUM, RuleScores, Semiring, log_likelihood
from .inside_shapes import Shape, shape_log_likelihood, shape_of


@dataclass(frozen=True)
class Marginals:
    """The probability that each symbol is at each place, given the sentence.

    Under the MAX semiring they are 1 in the best tree and 0 elsewhere, and `log_likelihood` is
    that tree's. They are all 0 for a sentence that the grammar cannot derive.
    """

    log_likelihood: Float[Tensor, " batch"]
    nonterminals: Float[Tensor, "batch *places nonterminals"]
    preterminals: Float[Tensor, "batch words preterminals"]


@dataclass(frozen=True)
class Derivation:
    """A labelled binary tree: a nonterminal for each node of `shape`, a preterminal a word."""

    shape: Shape
    nonterminals: Sequence[int]
    preterminals: Sequence[int]


def span_marginals(
    scores: RuleScores,
    lengths: Int[Tensor, " batch"],
    semiring: Semiring = SUM,
    bonuses: Float[Tensor, "batch starts ends"] | None = None,
) -> Marginals:
    """Return marginals over all trees. The places are a span's start and its end (half-open)."""
    positions = scores.emissions.shape[1] + 1

    def inside(rules: RuleScores, probe: Tensor) -> Tensor:
        added = probe if bonuses is None else probe + bonuses.to(probe).unsqueeze(-1)
        return log_likelihood(rules, lengths, span_scores=added, semiring=semiring)

    return _differentiate(inside, scores, (positions, positions))


def viterbi_trees(scores: RuleScores, lengths: Int[Tensor, " batch"]) -> list[Derivation]:
    """Return each sentence's likeliest labelled tree."""
    best = span_marginals(scores, lengths, MAX)
    shapes = best_shapes(best, lengths)
    labels, tags = best.nonterminals.argmax(dim=-1).cpu(), best.preterminals.argmax(dim=-1).tolist()
    return [
        Derivation(
            shape,
            [int(labels[row, start, end]) for start, _, end in shape],
            tags[row][: len(shape) + 1],
        )
        for row, shape in enumerate(shapes)
    ]


def best_shapes(marginals: Marginals, lengths: Int[Tensor, " batch"]) -> list[Shape]:
    """Return the minimum-risk shapes: those with the most correct spans in expectation."""
    charts = marginals.nonterminals.sum(dim=-1).cpu().numpy()
    return [
        shape_of(best_tree(chart[: length + 1, : length + 1]))
        for chart, length in zip(charts, lengths.tolist(), strict=True)
    ]


def label_shapes(scores: RuleScores, shapes: Sequence[Shape]) -> list[Derivation]:
    """Give each node and word of the shapes its likeliest symbol."""
    marginals = _differentiate(
        lambda rules, probe: shape_log_likelihood(rules, shapes, node_scores=probe),
        scores,
        (scores.emissions.shape[1] - 1,),
    )
    labels = marginals.nonterminals.argmax(dim=-1).tolist()
    tags = marginals.preterminals.argmax(dim=-1).tolist()
    return [
        Derivation(shape, labels[row][: len(shape)], tags[row][: len(shape) + 1])
        for row, shape in enumerate(shapes)
    ]


def _differentiate(
    inside: Callable[[RuleScores, Tensor], Tensor], scores: RuleScores, places: tuple[int, ...]
) -> Marginals:
    # Callers may be predicting, under no_grad or inference_mode; the clones undo the latter.
    with torch.inference_mode(False), torch.enable_grad():
        rules = scores.mapped(lambda table: table.detach().clone())
        emissions = rules.emissions.requires_grad_()
        probe = emissions.new_zeros(len(emissions), *places, rules.root.shape[1]).requires_grad_()
        total = inside(rules, probe)
        nonterminals, preterminals = torch.autograd.grad(total.sum(), [probe, emissions])
    return Marginals(total.detach(), nonterminals, preterminals)
