"""The inside and outside algorithms of a lexicalised PCFG.

Each phrase has a symbol and a head word. By both, it picks one of a few kinds of rule. The kind
picks the child that keeps the head, and the other child with its side. That child draws a new head.
A chart over all trees takes time to the fourth power of the length, and one on a shape its square.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from .cky import Chart
from .inside_shapes import Shape
from .lexicalised_kernels import Cells, Rules, inside_pass, outside_pass


class HeadedScores(NamedTuple):
    """Log probabilities for a batch. Symbols are nonterminals first, then preterminals."""

    root: Float[Tensor, "*batch nonterminals"]
    # p(word | symbol), where the symbol is the root or is not its parent's head.
    emissions: Float[Tensor, "batch words symbols"]
    # p(kind | nonterminal, head word)
    kinds: Float[Tensor, "batch words nonterminals kinds"]
    # p(head child | kind), and p(other child, its side | kind) with the left side first.
    heads: Float[Tensor, "symbols kinds"]
    dependents: Float[Tensor, "2 symbols kinds"]


@dataclass(frozen=True)
class Trees:
    """Which trees of a sentence are summed, and what is added to their log weights."""

    length: int
    shape: Shape | None = None
    span_bonus: Chart | None = None
    # `head_bonus` is for each phrase with the head that this names for its span.
    preferred_heads: Int[np.ndarray, "words+1 words+1"] | None = None
    head_bonus: float = 0.0
    # For each phrase that the word heads.
    word_bonus: Float[np.ndarray, " words"] | None = None


class Posterior(NamedTuple):
    """Row `first_rows[start, end] + head - start` of `phrases` is for that span and head word."""

    first_rows: Int[np.ndarray, "words+1 words+1"]
    phrases: Float[np.ndarray, "rows nonterminals"]
    tags: Float[np.ndarray, "words preterminals"]

    def of(self, start: int, end: int) -> Float[np.ndarray, "heads nonterminals"]:
        first = self.first_rows[start, end]
        return self.phrases[first : first + end - start]

    def spans(self) -> Chart:
        totals = np.append(0, self.phrases.sum(axis=1, dtype=np.float64).cumsum())
        start, end = np.indices(self.first_rows.shape)
        firsts = self.first_rows.clip(0)
        return totals[np.where(self.first_rows < 0, 0, firsts + end - start)] - totals[firsts]


def inside_outside(
    scores: HeadedScores, sentences: Sequence[Trees]
) -> tuple[Float[Tensor, " batch"], list[Posterior]]:
    """Return each sentence's log probability, which autograd can follow, and its marginals."""
    peaks = scores.emissions.detach().amax(dim=-1, keepdim=True)
    bonus = np.zeros(peaks.shape[:2])
    for row, trees in enumerate(sentences):
        bonus[row, : trees.length] = 0 if trees.word_bonus is None else trees.word_bonus
    kinds = scores.kinds + torch.from_numpy(bonus).to(peaks)[..., None, None]
    scaled = scores._replace(emissions=scores.emissions - peaks, kinds=kinds)
    shapes = [
        (len(sentences), *table.shape[-axes:])
        for table, axes in zip(scaled, (1, 2, 3, 2, 3), strict=True)
    ]
    tables = [
        table.detach().float().exp().cpu().expand(shape).contiguous().numpy()
        for table, shape in zip(scaled, shapes, strict=True)
    ]
    slopes, totals, posteriors = list(map(np.zeros_like, tables)), [], []
    for row, trees in enumerate(sentences):
        total, posterior = _one_sentence(_rules(tables, row), _rules(slopes, row), trees)
        totals.append(total + peaks[row, : trees.length].sum().item())
        posteriors.append(posterior)

    result = scores.root.new_tensor(totals)
    for table, slope in zip(scaled, slopes, strict=True):
        if table.requires_grad:  # Its value is 0, and its gradient is the chart's.
            moved = (table.exp() - table.detach().exp()) * torch.from_numpy(slope).to(table)
            result = result + moved.flatten(1).sum(1)
    return result, posteriors


def best_heads(posterior: Posterior, shape: Shape) -> list[int | None]:
    """Return each word's head, such that the most nodes of the shape have the right head word."""
    gains = {(word, word + 1): np.zeros(1) for word in range(len(shape) + 1)}
    for start, split, end in shape:
        left, right = gains[start, split], gains[split, end]
        below = np.concatenate([left + right.max(), right + left.max()])
        gains[start, end] = below + posterior.of(start, end).sum(axis=1)
    chosen = {(0, len(shape) + 1): int(gains[0, len(shape) + 1].argmax())}
    heads: list[int | None] = [None] * (len(shape) + 1)
    for start, split, end in reversed(shape):
        head = chosen[start, end]
        head_child, sibling = ((start, split), (split, end))[:: 1 if head < split else -1]
        chosen[head_child], chosen[sibling] = head, sibling[0] + int(gains[sibling].argmax())
        heads[chosen[sibling]] = head
    return heads


def _rules(tables: Sequence[np.ndarray], row: int) -> Rules:
    root, *rest = (table[row] for table in tables)
    return Rules(root, *(table.reshape(-1, table.shape[-1]) for table in rest))


def _first_rows(trees: Trees) -> np.ndarray:
    """Give each span that may be a node a row for each of its words. Other spans get -1."""
    start, end = np.indices((trees.length + 1,) * 2)
    widths = (end - start).clip(0)
    if trees.shape is not None:
        widths = (widths == 1).astype(widths.dtype)
        for first, _, after in trees.shape:
            widths[first, after] = after - first
    return np.where(widths > 0, widths.cumsum().reshape(widths.shape) - widths, -1)


def _one_sentence(rules: Rules, slopes: Rules, trees: Trees) -> tuple[float, Posterior]:
    """Return the log probability and the marginals, and write the gradient into `slopes`."""
    first_rows = _first_rows(trees)
    rows, top = first_rows.max() + 1, first_rows[0, -1]
    bonus = np.zeros(first_rows.shape) if trees.span_bonus is None else trees.span_bonus
    gains = np.ones(rows, np.float32)
    if trees.preferred_heads is not None:
        start, end = np.indices(first_rows.shape)
        place = trees.preferred_heads - start
        is_named = (first_rows >= 0) & (place >= 0) & (place < end - start)
        gains[(first_rows + place)[is_named]] = np.exp(trees.head_bonus)
    cells, cell_slopes = Cells.empty(rows, rules), Cells.empty(rows, rules)
    total, scales, commons = inside_pass(first_rows, bonus, gains, rules, cells)
    slopes.root[:], cell_slopes.drawn[top] = cells.drawn[top] / total, rules.root / total
    tags = np.zeros((trees.length, len(rules.heads) - len(rules.root)), np.float32)
    outside_pass(first_rows, scales, commons, gains, rules, cells, slopes, cell_slopes, tags)
    posterior = Posterior(first_rows, cells.inside * cell_slopes.inside, tags)
    return np.log(total) + scales[0, -1], posterior
