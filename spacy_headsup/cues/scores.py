"""Span scores from attention, from counts on raw text and from punctuation.

Cues are written for a head-initial language. For a head-final one, the sentence is mirrored, and a
mixed one has the mean of both.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from ..charts.cky import Chart
from ..charts.gaps import span_votes
from ..trees import Sentence
from ..trees.punctuation import paired_marks
from ..trees.tree import crossing_chart, span_within
from .counts import CueCounts, classify_gaps, unpaired_breaks
from .leaks import leak_charts, looks_ahead


class Attention(NamedTuple):
    """Some heads' trees, and the mean attention of the linking heads."""

    trees: Int[np.ndarray, "trees gaps"]
    links: Float[np.ndarray, "words words"]


class Weights(NamedTuple):
    """A cue's weight for head-initial languages and head-final ones, by what is seen."""

    links: tuple[float, float]
    # A left-to-right model has no mutual links, so only its heads' trees count.
    trees: tuple[float, float]
    # The no-attention control has weights of its own, so that it is a fair rival.
    control: tuple[float, float]


# Log-odds for each cue. projects/reports/tune_cues.py chose them on the tuning files' trees.
WEIGHTS = {
    "leak": Weights((-3.5, -4.0), (0.0, 0.0), (0.0, 0.0)),
    "leak_after_first": Weights((-3.4, -3.4), (0.0, 0.0), (0.0, 0.0)),
    "links_inside": Weights((1.0, 1.2), (0.0, 0.0), (0.0, 0.0)),
    "votes": Weights((1.3, 0.7), (4.3, 2.7), (0.0, 0.0)),
    "contrast": Weights((1.9, 2.0), (4.5, 4.1), (0.0, 0.0)),
    "last_ends": Weights((2.4, 3.4), (3.7, 4.0), (3.9, 3.1)),
    "first_ends": Weights((-1.8, -3.2), (-1.5, -3.0), (-1.9, -2.5)),
    "previous_ends": Weights((-1.7, -0.9), (-1.8, -0.8), (-1.0, 0.1)),
    "previous_starts": Weights((-1.5, -1.0), (-1.6, -0.4), (-0.8, -0.2)),
    "next_starts": Weights((-0.9, 2.7), (-1.0, 3.3), (-0.2, 4.7)),
    "reaches_break": Weights((0.6, -0.2), (1.6, 1.3), (2.4, 1.2)),
    "reaches_end": Weights((0.0, -1.1), (0.3, -1.3), (1.0, -1.0)),
    "fills_stretch": Weights((0.9, 1.8), (0.9, 2.0), (3.2, 3.9)),
    "splits_content": Weights((-0.3, -0.4), (-0.5, 0.0), (-1.7, -0.4)),
    "splits_compound": Weights((-1.2, -1.2), (-1.4, -1.4), (-2.6, -2.6)),
    "crosses_pair": Weights((-0.3, -0.3), (-1.1, -1.3), (-2.6, -2.7)),
    "runs_past_pair": Weights((-0.6, -0.5), (-0.9, -0.9), (-1.0, -1.0)),
    "log_width": Weights((-1.2, -1.1), (1.0, 0.8), (-1.7, -0.7)),
}

# With no counts the direction is unknown, so only these are used.
_UNDIRECTED = (
    *("leak", "links_inside", "votes", "contrast"),
    *("fills_stretch", "splits_compound", "crosses_pair", "log_width"),
)
_CLIP = 3.0
# A word this much less likely than usual to precede a break is taken for a function word.
_FUNCTION_WORD = -0.4


def cue_scores(
    sentence: Sentence, counts: CueCounts | None, attention: Attention | None = None
) -> Chart:
    """Score every span of the words. Without attention, this is the no-attention control."""
    final_share = counts.direction.final_share if counts else 0.0
    scores = np.zeros((len(sentence.words) + 1,) * 2)
    for mirror, share in ((False, 1 - final_share), (True, final_share)):
        charts = cue_charts(sentence, counts or CueCounts(), attention, mirror) if share else {}
        kind = "links" if "leak" in charts else "trees" if "votes" in charts else "control"
        for name, chart in charts.items():
            if counts or name in _UNDIRECTED:
                scores += share * getattr(WEIGHTS[name], kind)[mirror] * chart
    return scores


def cue_charts(
    sentence: Sentence, counts: CueCounts, attention: Attention | None, mirror: bool = False
) -> dict[str, Chart]:
    """Return each cue's value for every span, as `chart[start, end]`."""
    size = len(sentence.words)
    breaks, (_, joins) = unpaired_breaks(sentence), classify_gaps(sentence)
    ends, starts = np.clip(counts.log_ratios(sentence.words) / _CLIP, -1, 1)
    pairs = [span_within(sentence.word_positions, pair) for pair in paired_marks(sentence.tokens)]
    if mirror:
        breaks, joins, ends, starts = breaks[::-1], joins[::-1], starts[::-1], ends[::-1]
        pairs = [(size - after, size - first) for first, after in pairs]
    start, end = np.mgrid[: size + 1, : size + 1]

    # A word's habits say nothing about a gap that has a break in it.
    def word_before(values: np.ndarray) -> np.ndarray:
        return np.append(0, values) * ~breaks

    def word_after(values: np.ndarray) -> np.ndarray:
        return np.append(values, 0) * ~breaks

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
    if attention is not None:
        order = slice(None, None, -1 if mirror else 1)
        charts |= _tree_charts(attention.trees[:, order], start, end)
        if looks_ahead(attention.links):
            charts |= leak_charts(attention.links[order, order])
    return {name: chart[::-1, ::-1].T if mirror else chart for name, chart in charts.items()}


def holds_any(gaps: Bool[np.ndarray, " gaps"]) -> Bool[np.ndarray, "gaps gaps"]:
    """Return `chart[start, end]`: whether one of these gaps is inside the span."""
    so_far = np.cumsum(gaps)
    return (so_far - gaps) > so_far[:, None]


def _tree_charts(
    trees: Int[np.ndarray, "trees gaps"], start: np.ndarray, end: np.ndarray
) -> dict[str, Chart]:
    # A gap's strength is the mean height of the node that splits there, as a share of the root's.
    shares = trees / trees.max(axis=1, keepdims=True, initial=1)
    strength = np.concatenate([[1], shares.mean(axis=0), [1]])
    strongest_inside = np.maximum.accumulate(strength[end - 1] * (end - 1 > start), axis=1)
    return {
        "votes": np.sqrt(span_votes(trees)),
        "contrast": np.minimum(strength[start], strength[end]) - strongest_inside,
    }
