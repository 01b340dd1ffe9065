"""What else a batch's scores say: the next best trees, and the chances of all spans."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..charts.ranked import Options, Ranked, log_sum, ranked_trees
from ..models.networks import Chain
from ..trees import Span
from ..trees.tree import PHRASE_LABEL
from .decoding import FORCED, LEAST_CHANCE, Decoder, Parse, Spans, log_odds

# A chance is kept in thousandths, as confidence is. Below half of one, it is left out.
_STEPS, _ROW = 1000, np.dtype(("<u2", 3))
# A phrase has one of so many likeliest chains of labels.
_CHAINS = 4
_TIE = 1e-7


class SpanChances(NamedTuple):
    """The chances in one piece, in the form in which a Doc stores them."""

    leaves: Sequence[int]
    # Rows of a start, an end and a chance. The whole piece has none.
    table: bytes

    def rows(self) -> dict[Span, float]:
        rows = np.frombuffer(self.table, _ROW).tolist()
        return {(start, end): chance / _STEPS for start, end, chance in rows}


def span_chances(decoder: Decoder) -> Iterator[SpanChances]:
    spans, sizes = decoder.likely(0.5 / _STEPS), np.array(decoder.sizes)
    spans = spans.select(spans.ends - spans.starts < sizes[spans.pieces])
    rows = np.column_stack([spans.starts, spans.ends, np.rint(_STEPS * decoder.chances[spans])])
    table = rows.astype(_ROW.base).tobytes()
    edges = (_ROW.itemsize * np.searchsorted(spans.pieces, range(len(sizes) + 1))).tolist()
    for piece, leaves in enumerate(decoder.leaves):
        yield SpanChances(leaves, table[edges[piece] : edges[piece + 1]])


def best_parses(decoder: Decoder, k: int) -> Iterator[list[tuple[Parse, float]]]:
    """Yield each piece's parse and its next best trees, with their probabilities.

    A binary tree weighs the product of its spans' chances. A flat one weighs the product of its
    phrases' odds and of their labels' chances.
    """
    chances, chosen = decoder.chances, decoder.chosen
    options = np.full((*chances.shape, 1 + _CHAINS), -np.inf)
    numbers, shares = np.zeros(options.shape, int), np.ones(options.shape)
    chains: Sequence[Chain] = [(PHRASE_LABEL,)]
    rows, functions = np.zeros(chances.shape, int), dict[tuple[int, str], tuple[str, ...]]()
    if labeller := decoder.scores.labeller:
        spans = Spans(*np.hstack([decoder.likely(LEAST_CHANCE), chosen]))
        labels = labeller(spans, chances[spans])
        best = np.argsort(-labels.chances, axis=1, kind="stable")[:, :_CHAINS]
        best_chances = np.take_along_axis(labels.chances, best, 1).astype(float) + 1e-30
        cells, chains = (*spans, slice(1, 1 + best.shape[1])), labels.chains
        numbers[cells], shares[cells] = best, best_chances / best_chances.sum(axis=1, keepdims=True)
        options[cells] = log_odds(chances[spans].astype(float))[:, None] + np.log(shares[cells])
        options[..., 0] = 0
        rows[spans] = np.arange(len(best))
        functions |= labels.functions
    else:
        options[..., 1] = np.log(chances.clip(1e-9))
        leaves = np.arange(chances.shape[1] - 1)
        options[:, leaves, leaves + 1, :2] = 0, -np.inf
    options[*decoder.needed, 1:] += FORCED
    for piece, (parse, size) in enumerate(zip(decoder.parses(), decoder.sizes, strict=True)):
        _, starts, ends = (column.tolist() for column in chosen.select(chosen.pieces == piece))
        first = [(start, end, 1) for start, end in zip(starts, ends, strict=True)]
        ranked = _led_by(first, options[piece, : size + 1, : size + 1], k)
        found = [(parse, ranked[0].score)]
        for probability, phrases in ranked[1:]:
            nodes = [
                (a, b, label, float(sure), functions.get((int(rows[piece, a, b]), label), ()))
                for a, b, option in phrases
                for sure in [chances[piece, a, b] * shares[piece, a, b, option]]
                for label in chains[numbers[piece, a, b, option]]
            ]
            found.append((decoder.parse_of(piece, nodes), probability))
        yield found


def _led_by(first: list[tuple[int, int, int]], options: Options, k: int) -> list[Ranked]:
    """Rank the trees by probability, with this one at their head.

    The tree with the most right phrases is not always the likeliest. Where it is not, its phrases
    gain and all others lose just enough weight to make it so.
    """
    push = np.full(options.shape, -1.0)
    push[..., 0] = 0
    for cell in first:
        push[cell] = 1
    while True:
        score, [best] = sum(options[cell] for cell in first), ranked_trees(options, 1)
        if best.score <= score + _TIE:
            break
        options = options + push * (best.score - score) / len({*first} ^ {*best.phrases})
    total = log_sum(options)
    allowed = (tree for tree in ranked_trees(options, k) if tree.score > score - FORCED / 2)
    ranked = [Ranked(score, first), *(tree for tree in allowed if tree.phrases != first)][:k]
    return [
        tree._replace(score=float(np.exp(min(tree.score, score, total) - total))) for tree in ranked
    ]
