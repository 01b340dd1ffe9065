"""The inside algorithm's sums on a CPU, compiled, with their gradient written out.

A span's products are too small for torch to do quickly. Only the product with the rules, which a
whole width shares, is left to it. `inside._Chart` is the same program in torch alone.

Charts are indexed by width, start and sentence. Their vectors are padded to whole blocks.
"""

from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn import functional

from .compiling import kernel
from .lanes import LANES, broadcast, load, store

# The log scale of a span that no symbol derives. Finite, so that differences are never NaN.
IMPOSSIBLE = -1e30
_BLOCK = 4 * LANES


def first_spans(
    word_scales: Float[Tensor, "batch words"],
    two_words: Float[Tensor, "batch gaps parents"],
    beside_words: Float[Tensor, "2 batch words siblings parents"],
    two_phrases: Float[Tensor, "child_pairs parents"],
    pair_weights: Float[Tensor, "batch child_pairs"] | None,
    span_weights: Float[Tensor, "widths starts batch #parents"] | None,
) -> tuple[Float[Tensor, "widths batch parents"], Float[Tensor, "widths batch"]]:
    """Return the inside vector of the span at word 0 for each width from 2, and its log scale."""
    size = two_words.shape[-1]
    if span_weights is not None:
        span_weights = span_weights.expand(-1, -1, -1, size)
    return _Inside.apply(
        word_scales, two_words, beside_words, two_phrases, pair_weights, span_weights
    )


def _padded(tensor: Tensor) -> Tensor:
    return functional.pad(tensor.detach(), (0, -tensor.shape[-1] % _BLOCK)).contiguous()


def _rows(tensor: Tensor) -> np.ndarray:
    return tensor.numpy().reshape(-1, tensor.shape[-1])


class _Inside(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        word_scales: Tensor,
        two_words: Tensor,
        beside_words: Tensor,
        two_phrases: Tensor,
        pair_weights: Tensor | None,
        span_weights: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        (batch, words), size = word_scales.shape, two_words.shape[-1]
        beside = _padded(beside_words)
        rules = _padded(two_phrases.unflatten(0, (size, size)).permute(2, 0, 1)).flatten(1)
        # It has no rows where the pairs have no weights.
        by_pair = beside.new_zeros(0, size * size) if pair_weights is None else pair_weights
        by_pair = _padded(by_pair.unflatten(1, (size, size)))
        inside = beside.new_zeros(words + 1, words, batch, beside.shape[-1])
        scales = beside.new_zeros(words + 1, words, batch)
        scales[1] = word_scales.T
        context.steps = []
        for width in range(2, words + 1):
            starts = words - width + 1
            values, log_scales = inside[width, :starts], scales[width, :starts]
            shares = _split_shares(scales.numpy(), width)
            pairs = beside.new_empty(starts * batch * (width > 3), size, beside.shape[-1])
            if width == 2:
                values[..., :size] = two_words.transpose(0, 1)
            else:
                _combine(*map(_rows, (inside, beside, pairs, by_pair)), shares, words, size)
            if width > 3:
                values[..., :size] += (pairs.flatten(1) @ rules.T).view(starts, batch, size)
            weights = None if span_weights is None else span_weights[width, :starts]
            plain = None if weights is None else values[..., :size].clone()
            if weights is not None:
                values[..., :size] *= weights
            gains = torch.from_numpy(_rescale(_rows(values), log_scales.numpy().reshape(-1)))
            context.steps.append((shares, pairs, plain, gains.view(starts, batch, 1)))
        context.charts = inside, rules, beside_words.detach(), by_pair, span_weights
        context.mark_non_differentiable(first_scales := scales[2:, 0].clone())
        return inside[2:, 0, :, :size].clone(), first_scales

    @staticmethod
    @once_differentiable
    def backward(context: Any, first_slopes: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        inside, rules, beside_words, by_pair, span_weights = context.charts
        (_, words, _, padded), size = inside.shape, len(rules)
        _, _, _, wants_rules, wants_pairs, wants_weights = context.needs_input_grad
        turned = _padded(beside_words.transpose(-1, -2))
        slopes, beside_slopes = torch.zeros_like(inside), torch.zeros_like(turned)
        rule_slopes = torch.zeros_like(rules)
        weight_slopes = torch.zeros_like(span_weights) if wants_weights else None
        log_pair_slopes = torch.zeros_like(by_pair)
        slopes[2:, 0, :, :size] = first_slopes
        for width in range(words, 1, -1):
            shares, pairs, plain, gains = context.steps[width - 2]
            to_parents = slopes[width, : len(gains), :, :size].mul_(gains)
            if weight_slopes is not None:
                weight_slopes[width, : len(gains)] = to_parents * plain
            if span_weights is not None:
                to_parents *= span_weights[width, : len(gains)]
            to_parents = to_parents.reshape(-1, size)[: len(pairs)]
            if wants_rules:
                rule_slopes.addmm_(to_parents.T, pairs.flatten(1))
            to_pairs = (to_parents @ rules).view_as(pairs)
            if len(by_pair):
                _unweigh(*map(_rows, (to_pairs, pairs, by_pair, log_pair_slopes)))
            if width > 2:
                tables = inside, slopes, turned, beside_slopes, to_pairs
                _share_out(*map(_rows, tables), shares, words, size)
        pair_slopes = torch.where(by_pair > 0, log_pair_slopes / by_pair, 0)
        return (
            None,
            slopes[2, :-1, :, :size].transpose(0, 1),
            beside_slopes[..., :size],
            rule_slopes.view(size, size, padded)[..., :size].flatten(1).T,
            pair_slopes[..., :size].flatten(1) if wants_pairs else None,
            weight_slopes,
        )


@kernel()
def _split_shares(scales: np.ndarray, width: int) -> np.ndarray:
    """Give each span of this width its largest split's scale. Return each split's share of that."""
    _, words, batch = scales.shape
    shares = np.zeros((words - width + 1, batch, width), np.float32)
    for start in range(words - width + 1):
        for row in range(batch):
            common = -np.inf
            for left in range(1, width):
                both = scales[left, start, row] + scales[width - left, start + left, row]
                shares[start, row, left], common = both, max(common, both)
            for left in range(1, width):
                shares[start, row, left] = np.exp(shares[start, row, left] - common)
            scales[width, start, row] = common
    return shares


@kernel()
def _rescale(values: np.ndarray, log_scales: np.ndarray) -> np.ndarray:
    """Move each vector's largest entry into its log scale. Return what it was multiplied by."""
    gains = np.ones(len(values), np.float32)
    for row in range(len(values)):
        peak = values[row].max()
        if peak < np.finfo(np.float32).tiny:
            log_scales[row] = IMPOSSIBLE
        else:
            gains[row] = 1 / peak
            log_scales[row] += np.log(peak)
            for symbol in range(values.shape[1]):
                values[row, symbol] *= gains[row]
    return gains


@kernel(inline="always")
def _in_lanes(table: np.ndarray) -> np.ndarray:
    return table.reshape(len(table), table.shape[1] // LANES, LANES)


@kernel(inline="always")
def _add_product(
    out: np.ndarray,
    at: int,
    factor: float,
    weights: np.ndarray,
    row: int,
    matrix: np.ndarray,
    first: int,
    count: int,
) -> None:
    """`out[at] += factor * weights[row, :count] @ matrix[first : first + count]`, in lanes."""
    for lane in range(0, out.shape[1], 4):
        a = b = c = d = broadcast(0.0)
        for term in range(count):
            weight, source = weights[row, term], first + term
            a = a + weight * load(matrix, (source, lane))
            b = b + weight * load(matrix, (source, lane + 1))
            c = c + weight * load(matrix, (source, lane + 2))
            d = d + weight * load(matrix, (source, lane + 3))
        store(out, (at, lane), load(out, (at, lane)) + factor * a)
        store(out, (at, lane + 1), load(out, (at, lane + 1)) + factor * b)
        store(out, (at, lane + 2), load(out, (at, lane + 2)) + factor * c)
        store(out, (at, lane + 3), load(out, (at, lane + 3)) + factor * d)


@kernel()
def _combine(
    inside: np.ndarray,
    beside: np.ndarray,
    pairs: np.ndarray,
    by_pair: np.ndarray,
    shares: np.ndarray,
    words: int,
    size: int,
) -> None:
    """Add up the splits beside a word, and sum and weigh the other splits' pairs of children."""
    starts, batch, width = shares.shape
    lefts = np.zeros((size, width), np.float32)
    rights = np.zeros((width, inside.shape[1]), np.float32)
    chart, rules = _in_lanes(inside), _in_lanes(beside)
    pair_lanes, right_lanes, weights = _in_lanes(pairs), _in_lanes(rights), _in_lanes(by_pair)
    for row in range(batch):
        for start in range(starts):
            span = (width * words + start) * batch + row
            for side in range(2):
                phrase = ((width - 1) * words + start + 1 - side) * batch + row
                word = ((side * batch + row) * words + start + side * (width - 1)) * size
                share = shares[start, row, width - 1 if side else 1]
                _add_product(chart, span, share, inside, phrase, rules, word, size)
            for left in range(2, width - 1):
                first = (left * words + start) * batch + row
                second = ((width - left) * words + start + left) * batch + row
                for symbol in range(size):
                    lefts[symbol, left - 2] = shares[start, row, left] * inside[first, symbol]
                    rights[left - 2, symbol] = inside[second, symbol]
            for symbol in range(size * (width > 3)):
                at = (start * batch + row) * size + symbol
                for lane in range(pair_lanes.shape[1]):
                    store(pair_lanes, (at, lane), broadcast(0.0))
                _add_product(pair_lanes, at, 1.0, lefts, symbol, right_lanes, 0, width - 3)
                for lane in range(pair_lanes.shape[1] if len(weights) else 0):
                    weight = load(weights, (row * size + symbol, lane))
                    store(pair_lanes, (at, lane), weight * load(pair_lanes, (at, lane)))


@kernel()
def _unweigh(
    slopes: np.ndarray, pairs: np.ndarray, by_pair: np.ndarray, log_slopes: np.ndarray
) -> None:
    """Pass the weighted pairs' gradient on to the plain ones, and to the weights' logarithms."""
    to_pairs, weighted = _in_lanes(slopes), _in_lanes(pairs)
    weights, to_weights = _in_lanes(by_pair), _in_lanes(log_slopes)
    for at in range(len(pairs)):
        row = at % len(by_pair)
        for lane in range(weights.shape[1]):
            slope, so_far = load(to_pairs, (at, lane)), load(to_weights, (row, lane))
            store(to_weights, (row, lane), so_far + slope * load(weighted, (at, lane)))
            store(to_pairs, (at, lane), slope * load(weights, (row, lane)))


@kernel()
def _share_out(
    inside: np.ndarray,
    slopes: np.ndarray,
    turned: np.ndarray,
    beside_slopes: np.ndarray,
    pair_slopes: np.ndarray,
    shares: np.ndarray,
    words: int,
    size: int,
) -> None:
    """Pass the gradient of one width's spans on to their children: `_combine` in reverse."""
    starts, batch, width = shares.shape
    one, by_right = np.ones((1, 1), np.float32), np.zeros((size, inside.shape[1]), np.float32)
    chart, rules, to_rules = _in_lanes(slopes), _in_lanes(turned), _in_lanes(beside_slopes)
    left_lanes, right_lanes = _in_lanes(pair_slopes), _in_lanes(by_right)
    for row in range(batch):
        for start in range(starts):
            span = (width * words + start) * batch + row
            for side in range(2):
                phrase = ((width - 1) * words + start + 1 - side) * batch + row
                word = ((side * batch + row) * words + start + side * (width - 1)) * size
                share = shares[start, row, width - 1 if side else 1]
                _add_product(chart, phrase, share, slopes, span, rules, word, size)
                for symbol in range(size):
                    weight = share * inside[phrase, symbol]
                    _add_product(to_rules, word + symbol, weight, one, 0, chart, span, 1)
            at = (start * batch + row) * size
            for symbol in range(size * (width > 3)):
                for other in range(size):
                    by_right[other, symbol] = pair_slopes[at + symbol, other]
            for left in range(2, width - 1):
                first = (left * words + start) * batch + row
                second = ((width - left) * words + start + left) * batch + row
                share = shares[start, row, left]
                _add_product(chart, second, share, inside, first, left_lanes, at, size)
                _add_product(chart, first, share, inside, second, right_lanes, 0, size)
