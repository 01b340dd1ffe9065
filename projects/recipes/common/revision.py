"""A teacher that revises a scorer's trees with the cues.

A scorer keeps the errors that its first teacher made all the time. So here the cues have other
weights, which mend what a scorer gets wrong. tune_revision.py chose them on the tuning trees.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np

from spacy_headsup.charts.cky import Chart, best_tree
from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.cues.counts import CueCounts, unpaired_breaks
from spacy_headsup.cues.scores import Attention, cue_charts, cue_scores, holds_any
from spacy_headsup.trees import Sentence, Span
from spacy_headsup.trees.punctuation import paired_marks
from spacy_headsup.trees.tree import span_within

ENGLISH_WEIGHTS = {
    "scorer": 1.3,
    "leak": -1.1,
    "leak_after_first": -0.5,
    "votes": 0.9,
    "last_ends": 0.3,
    "first_ends": -0.5,
    "previous_starts": -0.4,
    "next_starts": -1.4,
    "reaches_end": 0.4,
    "splits_content": -0.4,
    "crosses_pair": -0.3,
    "runs_past_pair": -0.4,
    "leaves_determiner": -3.9,
    "stops_at_bracket": -0.5,
    "starts_with_suffix": -0.4,
    "stops_at_linker": 0.7,
    "long_stops_at_linker": -1.1,
    "long_follows_linker": 1.0,
    "long_reaches_break": 0.8,
    "determiner_to_linker": 1.6,
}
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

_FLOOR, _PSEUDO_COUNTS = 0.02, 3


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
    return charts | {"scorer": np.log(scorer + _FLOOR), "cued": cued}


class English:
    """The cues, and more for where English phrases attach. They need two kinds of function word.

    A determiner is hardly ever followed by another function word, and a linker, such as "of" or
    "and", often is. A span is long if it has a function word after its first word.
    """

    def __init__(self, text: Iterable[Sentence], counts: CueCounts) -> None:
        self.counts, self.total, self.before_function = counts, Counter(), Counter()
        for sentence in text:
            words = [word.lower() for word in sentence.words]
            is_last = unpaired_breaks(sentence)[1:] | np.append(self._is_function(words)[1:], True)
            self.total.update(words)
            self.before_function.update(w for w, last in zip(words, is_last, strict=True) if last)
        self.rate = self.before_function.total() / self.total.total()

    def _is_frequent(self, words: list[str]) -> np.ndarray:
        return np.array([1000 * self.counts.total[word] > self.counts.words for word in words])

    def _is_function(self, words: list[str]) -> np.ndarray:
        return self._is_frequent(words) & (self.counts.log_ratios(words)[0] < -1.2)

    def charts(
        self, sentence: Sentence, attention: Attention | None, scorer: Chart
    ) -> dict[str, Chart]:
        words, positions = [word.lower() for word in sentence.words], sentence.word_positions
        breaks, (start, end) = unpaired_breaks(sentence), np.indices(scorer.shape)

        def before(kind: np.ndarray) -> np.ndarray:
            return np.append(False, kind) & ~breaks

        def after(kind: np.ndarray) -> np.ndarray:
            return np.append(kind, False) & ~breaks

        seen, hits = np.array(
            [[counted[w] for w in words] for counted in (self.total, self.before_function)]
        )
        share = (hits + _PSEUDO_COUNTS * self.rate) / (seen + _PSEUDO_COUNTS)
        function = self._is_function(words)
        determiner, linker = function & (share < 0.1), function & (share > 0.2)
        is_long, opens = holds_any(after(function)), np.zeros_like(breaks)
        for pair in paired_marks(sentence.tokens):
            opens[span_within(positions, pair)[0]] |= sentence.tokens[pair[0]] in "(["
        # After a pronoun, which often follows a break, 's is a verb.
        noun = ~self._is_frequent(words) & (self.counts.log_ratios(words)[1] < 0.5)
        tight = [b == a + 1 and not sentence.spaces[a] for a, b in pairwise(positions)]
        return cue_charts(sentence, self.counts, attention) | {
            "scorer": np.log(scorer + _FLOOR),
            "leaves_determiner": before(determiner)[start] & is_long,
            "stops_at_bracket": opens[end] & is_long,
            "starts_with_suffix": (before(noun) & [False, *tight, False])[start],
            "stops_at_linker": after(linker)[end],
            "long_stops_at_linker": after(linker)[end] & is_long,
            "long_follows_linker": before(linker)[start] & is_long,
            "long_reaches_break": breaks[end] & is_long,
            "determiner_to_linker": after(determiner)[start] & after(linker)[end],
        }
