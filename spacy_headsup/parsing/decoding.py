"""From span scores, read as log-odds, to a tree with a probability for each node."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Float

from ..charts.cky import best_tree
from ..charts.headed import headed_marginals
from ..charts.marginals import Chart, span_marginals
from ..trees import Node, Span

# More than any one span can score, so that a span with this bonus is in every tree.
FORCED = 1e4


def best_nodes(
    scores: Chart, whole: Iterable[Span] = (), arcs: Float[np.ndarray, "words words"] | None = None
) -> list[Node]:
    """Return the tree with the most expected correct spans, among those with the `whole` spans."""
    forced = scores * 0.0
    for span in whole:
        forced[span] = FORCED
    total = scores + forced
    probabilities = (span_marginals(total) if arcs is None else headed_marginals(total, arcs))[0]
    spans = best_tree(probabilities + forced)
    return [Node(*span, confidence=min(float(probabilities[span]), 1.0)) for span in spans]
