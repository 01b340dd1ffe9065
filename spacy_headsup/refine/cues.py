"""Span scores from the heads' trees, from counts on raw text and from punctuation.

Cues are written for a head-initial language. For a head-final one, the sentence is mirrored.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from ..charts.cky import span_votes
from ..trees import Sentence
from ..trees.punctuation import paired_marks
from ..trees.tree import crossing_chart, span_within
from .counts import CueCounts, classify_gaps

Chart = Float[np.ndarray, "words+1 words+1"]


class Weights(NamedTuple):
    head_initial: float
    head_final: float
    # The no-attention control has weights of its own, so that it is as strong as it can be.
    control_initial: float
    control_final: float


# Log-odds for each cue. projects/paper/tune_cues.py chose them on the tuning files' trees.
WEIGHTS = {
    "votes": Weights(4.5, 0.9, 0.0, 0.0),
    "contrast": Weights(4.3, 2.2, 0.0, 0.0),
    "gap_after": Weights(0.0, 2.8, 0.0, 0.0),
    "last_ends": Weights(3.8, 3.2, 3.8, 3.1),
    "first_ends": Weights(-1.7, -1.4, -2.2, -1.5),
    "previous_ends": Weights(-1.7, 0.0, -0.8, 0.3),
    "previous_starts": Weights(-1.3, 0.0, -0.6, 0.0),
    "next_starts": Weights(-0.9, 2.9, -0.1, 3.1),
    "reaches_break": Weights(1.8, 0.0, 2.6, 1.4),
    "reaches_end": Weights(0.0, -2.4, 0.9, -1.8),
    "fills_stretch": Weights(0.5, 0.0, 2.9, 0.5),
    "splits_content": Weights(-0.8, 0.0, -2.0, 0.0),
    "splits_compound": Weights(-1.0, 0.0, -2.1, 0.0),
    "crosses_pair": Weights(-0.9, 0.0, -1.9, 0.0),
    "runs_past_pair": Weights(0.0, 6.6, -1.1, 6.5),
    "log_width": Weights(1.1, 0.0, -1.6, -0.9),
}

# With no counts the direction is unknown, so only these are used.
_UNDIRECTED = ("votes", "contrast", "fills_stretch", "splits_compound", "crosses_pair")
_CLIP = 3.0
# A word this much less likely than usual to precede a break is taken for a function word.
_FUNCTION_WORD = -0.4


def cue_scores(
    sentence: Sentence, counts: CueCounts | None, trees: Int[np.ndarray, "trees gaps"] | None = None
) -> Chart:
    """Score every span of the words. Without the heads' trees, this is the no-attention control."""
    charts = cue_charts(sentence, counts or CueCounts(), trees)
    if counts is None:
        charts = {name: charts[name] for name in _UNDIRECTED if name in charts}
    side = "final" if counts and counts.direction < 0 else "initial"
    column = f"control_{side}" if trees is None else f"head_{side}"
    return np.sum(
        [getattr(WEIGHTS[name], column) * chart for name, chart in charts.items()], axis=0
    )


def cue_charts(
    sentence: Sentence, counts: CueCounts, trees: Int[np.ndarray, "trees gaps"] | None
) -> dict[str, Chart]:
    """Return each cue's value for every span, as `chart[start, end]`."""
    size, mirror = len(sentence.words), counts.direction < 0
    breaks, joins = classify_gaps(sentence)
    ends, starts = np.clip(counts.log_ratios(sentence.words) / _CLIP, -1, 1)
    pairs = [span_within(sentence.word_positions, pair) for pair in paired_marks(sentence.tokens)]
    if mirror:
        breaks, joins, ends, starts = breaks[::-1], joins[::-1], starts[::-1], ends[::-1]
        pairs = [(size - after, size - first) for first, after in pairs]
        trees = None if trees is None else trees[:, ::-1]
    start, end = np.mgrid[: size + 1, : size + 1]

    # A word's habits say nothing about a gap that has a break in it.
    def word_before(values: np.ndarray) -> np.ndarray:
        return np.append(0, values) * ~breaks

    def word_after(values: np.ndarray) -> np.ndarray:
        return np.append(values, 0) * ~breaks

    def holds_any(gaps: Bool[np.ndarray, " gaps"]) -> np.ndarray:
        so_far = np.cumsum(gaps)
        return so_far[np.maximum(end - 1, 0)] > so_far[start]

    is_content = ends > _FUNCTION_WORD
    amid_content = word_before(is_content) * word_after(is_content) > 0
    runs_past_pair = np.zeros((size + 1, size + 1), bool)
    for first, after in pairs:
        runs_past_pair[first, after + 1 :] = True
    charts = {
        "last_ends": word_before(ends)[end],
        "first_ends": word_after(ends)[start],
        "previous_ends": word_before(ends)[start],
        "previous_starts": word_before(np.minimum(starts, 0))[start],
        "next_starts": word_after(np.minimum(starts, 0))[end],
        "reaches_break": breaks[end],
        "reaches_end": end == size,
        "fills_stretch": breaks[start] & breaks[end] & ~holds_any(breaks),
        "splits_content": amid_content[end] & holds_any(~amid_content),
        "splits_compound": (joins[start] | joins[end]) & holds_any(~joins),
        "crosses_pair": crossing_chart(size, pairs),
        "runs_past_pair": runs_past_pair,
        "log_width": np.log(np.maximum(end - start, 1)),
    }
    if trees is not None:
        charts |= _attention_charts(trees, start, end)
    return {name: chart[::-1, ::-1].T if mirror else chart for name, chart in charts.items()}


def _attention_charts(
    trees: Int[np.ndarray, "trees gaps"], start: np.ndarray, end: np.ndarray
) -> dict[str, Chart]:
    # A gap's strength is the mean height of the node that splits there, as a share of the root's.
    shares = trees / trees.max(axis=1, keepdims=True, initial=1)
    strength = np.concatenate([[1], shares.mean(axis=0), [1]])
    strongest_inside = np.maximum.accumulate(strength[end - 1] * (end - 1 > start), axis=1)
    return {
        "votes": np.sqrt(span_votes(trees)),
        "contrast": np.minimum(strength[start], strength[end]) - strongest_inside,
        "gap_after": strength[end],
    }
