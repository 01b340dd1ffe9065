"""How likely the cues make each span."""

from collections.abc import Iterable

from ...charts.cky import Chart
from ...charts.marginals import span_marginals
from ...cues.counts import CueCounts
from ...cues.scores import Attention, cue_scores
from ...trees import Sentence, Span
from ..decoding import holding


def cued_chances(
    sentence: Sentence,
    counts: CueCounts | None,
    attention: Attention | None,
    whole: Iterable[Span] = (),
) -> Chart:
    return span_marginals(holding(cue_scores(sentence, counts, attention), whole))[0]
