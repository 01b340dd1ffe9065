"""A teacher that revises a scorer's trees with the cues.

A scorer keeps the errors that its first teacher made all the time. So here the cues have other
weights, which mend what a scorer gets wrong. tune_revision.py chose them on the tuning trees.
"""

from collections.abc import Mapping

import numpy as np

from spacy_headsup.charts.cky import Chart, best_tree
from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.cues.counts import CueCounts
from spacy_headsup.cues.scores import Attention, cue_charts, cue_scores
from spacy_headsup.trees import Sentence, Span

WORLD_WEIGHTS = {
    "scorer": 2.0,
    "cued": 0.5,
    "leak_after_first": -0.9,
    "links_inside": -0.3,
    "votes": 0.4,
    "first_ends": -1.4,
    "previous_ends": 1.3,
    "previous_starts": -0.3,
    "next_starts": 1.1,
    "reaches_break": -1.0,
    "reaches_end": -0.7,
    "splits_content": 1.1,
    "log_width": 0.8,
}

_FLOOR = 0.02


def scorer_chart(chances: Chart) -> Chart:
    return np.log(chances + _FLOOR)


def revised_tree(charts: Mapping[str, Chart], weights: Mapping[str, float]) -> list[Span]:
    scores = sum(weight * charts[name] for name, weight in weights.items() if name in charts)
    return best_tree(span_marginals(scores)[0])


def world_charts(
    sentence: Sentence, counts: CueCounts, attention: Attention, scorer: Chart
) -> dict[str, Chart]:
    """Each cue is the mean of its two directions, so that one set of weights serves all."""
    initial, final = (cue_charts(sentence, counts, attention, mirror) for mirror in (False, True))
    charts = {name: (1.0 * initial[name] + final[name]) / 2 for name in initial}
    cued = cue_scores(sentence, counts, attention)
    return charts | {"scorer": scorer_chart(scorer), "cued": cued}
