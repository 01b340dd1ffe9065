"""The parser as a probe: the heads' ranking, and each head's attention and tree on one sentence."""

import base64
from typing import Any

import numpy as np
from jaxtyping import Float

from ..charts.attention import attention_charts
from ..encoders.pieces import MAX_WHOLE_WORDS, Source
from ..errors import ConfigError
from ..models.ranking import AttentionRanking
from ..parsing.attention.merging import merge_trees
from ..trees import Sentence, with_punctuation
from .svg import interactive_svg

# The curve's plot area, in the units of its viewBox.
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 410, 14, 226


def attention_view(
    ranking: AttentionRanking,
    k: int,
    encoder: Source,
    sentence: Sentence,
    chosen: tuple[int, int] | None = None,
) -> dict[str, Any]:
    """Return what the page needs to show any head. It opens on `chosen`, or on the best."""
    identity = ranking.encoder
    if chosen is not None and chosen not in ranking.heads:
        raise ConfigError(
            f"There is no head {chosen[0]},{chosen[1]}. Layers run from 0 to "
            f"{identity.layers - 1}, and heads from 0 to {identity.heads_per_layer - 1}."
        )
    attention = _attention(encoder, sentence, identity.heads)
    (charts,) = attention_charts([attention])
    trees = [
        with_punctuation(sentence.tokens, sentence.word_positions, merge_trees(heights))
        for heights in charts.heights
    ]
    shares = attention / np.maximum(attention.sum(axis=-1, keepdims=True), 1e-12)

    scores = np.array(ranking.scores)
    # From 0 for the best head to 1 for the worst.
    badness = (scores - scores.min()) / max(np.ptp(scores), 1e-12)
    xs = np.linspace(_LEFT, _RIGHT, len(scores)).round(1)
    ys = (_BOTTOM - (_BOTTOM - _TOP) * badness).round(1)
    cells = sorted(
        (
            {
                "layer": layer,
                "head": head,
                "number": layer * identity.heads_per_layer + head,
                "rank": place + 1,
                "score": scores[place],
                "goodness": 1 - badness[place],
                "point": (xs[place], ys[place]),
                "is_chosen": (layer, head) == (chosen or ranking.heads[0]),
            }
            for place, (layer, head) in enumerate(ranking.heads)
        ),
        key=lambda cell: cell["number"],
    )
    return {
        "encoder": identity,
        "k": k,
        "cells": cells,
        "curve": " ".join(f"{x},{y}" for x, y in zip(xs, ys, strict=True)),
        "area": {"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM, "k": xs[k - 1]},
        "best": scores.min(),
        "worst": scores.max(),
        "sentence": sentence,
        "shares": base64.b64encode((255 * shares).round().astype(np.uint8).tobytes()).decode(),
        "trees": [interactive_svg(tree, "The chosen head's tree", None, True) for tree in trees],
    }


def _attention(
    encoder: Source, sentence: Sentence, heads: int
) -> Float[np.ndarray, "heads words words"]:
    if 1 < len(sentence.words) <= MAX_WHOLE_WORDS:
        pieces = [piece for batch in encoder.read([sentence], range(heads), ()) for piece in batch]
        if len(pieces) == 1:
            return pieces[0].attention
    raise ConfigError(
        f"The view of the heads needs a sentence of 2 to {MAX_WHOLE_WORDS} words that fits the "
        f"encoder, and this one has {len(sentence.words)}. Choose another with --sentence N."
    )
