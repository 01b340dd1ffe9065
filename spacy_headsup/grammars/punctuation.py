"""What a sentence's punctuation says about its spans. A grammar's rules never see it."""

from ..charts.cky import Chart
from ..cues.counts import CueCounts, unpaired_breaks
from ..cues.scores import cue_charts, holds_any
from ..trees import Sentence

# Log-odds, chosen on the dev trees of Keyaki, MASC and MCTB.
_CUES = {"fills_stretch": 1.0, "crosses_pair": -3.0, "splits_compound": -3.0}
# For a span that has a break inside it, but none at its start, or none at its end.
_LOOSE_START, _LOOSE_END = -1.5, -2.0


def punctuation_scores(sentence: Sentence) -> Chart:
    breaks, charts = unpaired_breaks(sentence), cue_charts(sentence, CueCounts(), None)
    loose = holds_any(breaks) * (_LOOSE_START * ~breaks[:, None] + _LOOSE_END * ~breaks)
    return loose + sum(weight * charts[name] for name, weight in _CUES.items())
