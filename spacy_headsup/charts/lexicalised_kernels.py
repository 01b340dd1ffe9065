"""The compiled passes of `lexicalised.py`, over one sentence.

A span has a row for each of its words as head, from `first_rows[start, end]`. As in `inside.py`,
its largest entry is 1, and the factor taken out is kept as a logarithm.
"""

from typing import NamedTuple

import numpy as np

from .compiling import kernel

_LEFT, _RIGHT = 0, 1
_TINY = 1e-30


class Rules(NamedTuple):
    """`HeadedScores` as probabilities, or their gradient. Kinds are the last axis of two."""

    root: np.ndarray
    emissions: np.ndarray
    kinds: np.ndarray
    heads: np.ndarray
    dependents: np.ndarray


class Cells(NamedTuple):
    # For each span and head word: its children by kind, itself by symbol, and as a head by kind.
    children: np.ndarray
    inside: np.ndarray
    as_head: np.ndarray
    # At a span's first row, with its head word drawn: by symbol, and on each side by kind.
    drawn: np.ndarray
    as_dependent: np.ndarray

    @classmethod
    def empty(cls, rows: int, rules: Rules) -> "Cells":
        size, rank = len(rules.root), rules.heads.shape[1]
        shapes = (rows, rank), (rows, size), (rows, rank), (rows, size), (2 * rows, rank)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))


@kernel(fastmath=True)
def _dot(left: np.ndarray, row: int, right: np.ndarray, other: int) -> np.float32:
    total = np.float32(0)
    for column in range(left.shape[1]):
        total += left[row, column] * right[other, column]
    return total


@kernel(fastmath=True)
def _add(out: np.ndarray, row: int, factor: float, source: np.ndarray, other: int) -> None:
    for column in range(out.shape[1]):
        out[row, column] += np.float32(factor) * source[other, column]


@kernel()
def _parts(left: int, right: int, start: int, split: int, head: int) -> tuple[int, int]:
    """Return the row of the child with this head, and that of its sibling as a dependent."""
    if head < split:
        return left + head - start, 2 * right + _RIGHT
    return right + head - split, 2 * left + _LEFT


@kernel(fastmath=True)
def inside_pass(
    first_rows: np.ndarray, bonus: np.ndarray, gains: np.ndarray, rules: Rules, cells: Cells
) -> tuple[float, np.ndarray, np.ndarray]:
    """Fill the cells. `gains` has each row's weight, and ends as all that multiplied the row.

    Return the top span's probability, each span's log scale, and that of its children.
    """
    root, emissions, kinds, heads, dependents = rules
    children, inside, as_head, drawn, as_dependent = cells
    words, size, symbols = len(first_rows) - 1, len(root), len(heads)
    scales, commons = np.zeros(first_rows.shape), np.zeros(first_rows.shape)
    for word in range(words):
        row = first_rows[word, word + 1]
        for tag in range(size, symbols):
            _add(as_head, row, 1.0, heads, tag)
            for side in range(2):
                rule = side * symbols + tag
                _add(as_dependent, 2 * row + side, emissions[word, tag], dependents, rule)
    for end in range(2, words + 1):
        for start in range(end - 2, -1, -1):
            first, common, peak = first_rows[start, end], -1e300, _TINY
            if first < 0:
                continue
            for split in range(start + 1, end):
                if min(first_rows[start, split], first_rows[split, end]) >= 0:
                    common = max(common, scales[start, split] + scales[split, end])
            for split in range(start + 1, end):
                left, right = first_rows[start, split], first_rows[split, end]
                if min(left, right) < 0:
                    continue
                share = np.float32(np.exp(scales[start, split] + scales[split, end] - common))
                for head in range(start, end):
                    head_row, sibling_row = _parts(left, right, start, split, head)
                    row = first + head - start
                    for kind in range(heads.shape[1]):
                        children[row, kind] += (
                            share * as_head[head_row, kind] * as_dependent[sibling_row, kind]
                        )
            for head in range(start, end):
                row = first + head - start
                for symbol in range(size):
                    inside[row, symbol] = _dot(kinds, head * size + symbol, children, row)
                    peak = max(peak, gains[row] * inside[row, symbol])
            commons[start, end] = common
            scales[start, end] = common + np.log(peak) + bonus[start, end]
            for head in range(start, end):
                row = first + head - start
                gains[row] /= peak
                for symbol in range(size):
                    inside[row, symbol] *= gains[row]
                    _add(as_head, row, inside[row, symbol], heads, symbol)
                    drawn[first, symbol] += inside[row, symbol] * emissions[head, symbol]
            for side in range(2):
                for symbol in range(size):
                    rule = side * symbols + symbol
                    _add(as_dependent, 2 * first + side, drawn[first, symbol], dependents, rule)
    total = _TINY
    for symbol in range(size):
        total += root[symbol] * drawn[first_rows[0, words], symbol]
    return total, scales, commons


@kernel(fastmath=True)
def outside_pass(
    first_rows: np.ndarray,
    scales: np.ndarray,
    commons: np.ndarray,
    gains: np.ndarray,
    rules: Rules,
    cells: Cells,
    rule_slopes: Rules,
    cell_slopes: Cells,
    tags: np.ndarray,
) -> None:
    """Pass the gradient down from the top span's `drawn`, and write each word's marginal `tags`."""
    root, emissions, kinds, heads, dependents = rules
    children, inside, as_head, drawn, as_dependent = cells
    _, to_emissions, to_kinds, to_heads, to_dependents = rule_slopes
    to_children, to_inside, to_head, to_drawn, to_dependent = cell_slopes
    words, size, symbols = len(first_rows) - 1, len(root), len(heads)
    for end in range(words, 1, -1):
        for start in range(end - 1):
            first = first_rows[start, end]
            if first < 0:
                continue
            for side in range(2):
                for symbol in range(size):
                    rule, at = side * symbols + symbol, 2 * first + side
                    to_drawn[first, symbol] += _dot(dependents, rule, to_dependent, at)
                    _add(to_dependents, rule, drawn[first, symbol], to_dependent, at)
            for head in range(start, end):
                row = first + head - start
                for symbol in range(size):
                    slope = to_drawn[first, symbol] * emissions[head, symbol]
                    slope += _dot(heads, symbol, to_head, row)
                    to_inside[row, symbol] = slope
                    to_emissions[head, symbol] += to_drawn[first, symbol] * inside[row, symbol]
                    _add(to_heads, symbol, inside[row, symbol], to_head, row)
                    _add(to_kinds, head * size + symbol, slope * gains[row], children, row)
                    _add(to_children, row, slope * gains[row], kinds, head * size + symbol)
            for split in range(start + 1, end):
                left, right = first_rows[start, split], first_rows[split, end]
                if min(left, right) < 0:
                    continue
                both = scales[start, split] + scales[split, end]
                share = np.float32(np.exp(both - commons[start, end]))
                for head in range(start, end):
                    head_row, sibling_row = _parts(left, right, start, split, head)
                    row = first + head - start
                    for kind in range(heads.shape[1]):
                        passed = share * to_children[row, kind]
                        to_head[head_row, kind] += passed * as_dependent[sibling_row, kind]
                        to_dependent[sibling_row, kind] += passed * as_head[head_row, kind]
    for word in range(words):
        row = first_rows[word, word + 1]
        for tag in range(size, symbols):
            _add(to_heads, tag, 1.0, to_head, row)
            for side in range(2):
                rule, at = side * symbols + tag, 2 * row + side
                to_emissions[word, tag] += _dot(dependents, rule, to_dependent, at)
                _add(to_dependents, rule, emissions[word, tag], to_dependent, at)
            as_drawn = to_emissions[word, tag] * emissions[word, tag]
            tags[word, tag - size] = as_drawn + _dot(heads, tag, to_head, row)
