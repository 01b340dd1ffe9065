"""More cues for the teacher that revises English trees. Each is for a kind of error.

They need some kinds of word, which are told apart by their neighbours in raw text.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from jaxtyping import Bool

from projects.recipes.common.revision import scorer_chart
from spacy_headsup.charts.cky import Chart
from spacy_headsup.cues.counts import CueCounts, unpaired_breaks
from spacy_headsup.cues.scores import Attention, cue_charts, holds_any
from spacy_headsup.trees import Sentence
from spacy_headsup.trees.punctuation import paired_marks
from spacy_headsup.trees.tree import span_within

# Each cue's weight in the first revisions, and in the last, which mends what those overdo.
# projects/reports/tune_revision.py chose them on the tuning trees.
_WEIGHTS = {
    "scorer": (1.4, 2.6),
    "leak": (-3.1, -1.5),
    "votes": (0.4, 0.2),
    "first_ends": (-0.7, -0.3),
    "next_starts": (-1.7, -0.5),
    "splits_content": (0.4, 0.7),
    "crosses_pair": (-0.6, -0.4),
    "runs_past_pair": (-0.9, -0.6),
    "stops_at_bracket": (-0.7, -0.2),
    "leaves_determiner": (-5.1, -0.3),
    "leaves_modifier": (-1.8, -0.2),
    "splits_nouns": (-0.5, 0.0),
    "starts_with_suffix": (-3.9, -0.2),
    "ends_with_suffix": (3.3, 0.2),
    "starts_with_verb": (-1.1, 0.8),
    "verb_to_break": (1.9, 1.0),
    "stops_at_verb": (-1.1, 0.3),
    "stops_at_linker": (0.6, 0.1),
    "long_stops_at_linker": (-0.7, 0.4),
    "long_follows_linker": (0.7, -0.5),
    "long_reaches_break": (0.6, 0.2),
    "determiner_to_linker": (0.7, -0.7),
    "stops_at_tight_linker": (2.4, -0.1),
    "head_to_tight_linker": (-1.4, -0.5),
    "starts_with_preposition": (-1.2, -0.6),
    "ends_with_preposition": (-1.2, 0.2),
}
FIRST_WEIGHTS = {cue: first for cue, (first, _) in _WEIGHTS.items()}
LAST_WEIGHTS = {cue: last for cue, (_, last) in _WEIGHTS.items()}

_PSEUDO_COUNTS = 3
Kind = Bool[np.ndarray, " words"]


def word_kinds(text: Iterable[Sentence], counts: CueCounts) -> dict[str, set[str]]:
    """Return the words of each kind. A word may be of several kinds, or of none."""
    total, pairs = Counter[str](), Counter[tuple[str, str]]()
    for sentence in text:
        total.update(words := [word.lower() for word in sentence.words])
        unbroken = ~unpaired_breaks(sentence)[1:-1]
        pairs.update(pair for pair, kept in zip(pairwise(words), unbroken, strict=True) if kept)
    words, seen = np.array(list(total)), np.array(list(total.values()))
    numbers = {word: number for number, word in enumerate(total)}
    left, right = np.array([[numbers[word] for word in pair] for pair in pairs]).T
    times = np.array(list(pairs.values()))

    def before(kind: Kind) -> np.ndarray:
        return np.bincount(left, times * kind[right], len(words)) / (seen + _PSEUDO_COUNTS)

    def after(kind: Kind) -> np.ndarray:
        return np.bincount(right, times * kind[left], len(words)) / (seen + _PSEUDO_COUNTS)

    ends, starts = counts.log_ratios(list(total))
    is_common = 2000 * seen > seen.sum()
    # A function word is frequent, and hardly ever precedes a break.
    function = np.array([1000 * counts.total[word] > counts.words for word in total]) & (
        ends < -1.2
    )
    # So often is a word followed by a function word or a break.
    closing = 1 - before(~function)
    determiner = function & (closing < 0.1)
    takes_object, is_nominal = before(determiner), after(determiner)
    subject = is_common & (starts > 0.75) & (closing > 0.15)
    subject &= (takes_object < 0.035) & (is_nominal < 0.02)
    finite = after(subject) > np.maximum(is_nominal, 0.05)
    preposition = function & (takes_object > 0.05) & ~finite
    kinds = {
        "function": function,
        "determiner": determiner,
        # Such as "of" or "and".
        "linker": function & (closing > 0.2),
        "preposition": preposition,
        # Such as "of" or "than", which hardly ever follow a break.
        "tight_linker": preposition & (starts < -1.5),
        "subject": subject,
        "verb": finite | (~is_common & (takes_object > 0.1) & (is_nominal < 0.05)),
        "modifier": (is_nominal > 0.1) & (closing < 0.3) & ~determiner,
    }
    return {name: set(words[kind].tolist()) for name, kind in kinds.items()}


class English:
    def __init__(self, text: Iterable[Sentence], counts: CueCounts) -> None:
        self.counts, self.kinds = counts, word_kinds(text, counts)

    def charts(
        self, sentence: Sentence, attention: Attention | None, scorer: Chart
    ) -> dict[str, Chart]:
        """A span is long if it has a function word after its first word."""
        words, positions = [word.lower() for word in sentence.words], sentence.word_positions
        breaks, (start, end) = unpaired_breaks(sentence), np.indices(scorer.shape)
        kind = {name: np.array([w in known for w in words]) for name, known in self.kinds.items()}

        def before(chosen: Kind) -> np.ndarray:
            return np.append(False, chosen) & ~breaks

        def after(chosen: Kind) -> np.ndarray:
            return np.append(chosen, False) & ~breaks

        is_long, opens = holds_any(after(kind["function"])), np.zeros_like(breaks)
        for pair in paired_marks(sentence.tokens):
            opens[span_within(positions, pair)[0]] |= sentence.tokens[pair[0]] in "(["
        noun = ~(kind["function"] | kind["verb"] | kind["subject"])
        # After a pronoun, 's is a verb. And what is joined to a verb is n't.
        tight = [b == a + 1 and not sentence.spaces[a] for a, b in pairwise(positions)]
        suffix = before(noun)[:-1] & [False, *tight]
        before_linker, before_tight = after(kind["linker"])[end], after(kind["tight_linker"])[end]
        opens_as_head = np.append(kind["preposition"] | kind["verb"], False)[start]
        return cue_charts(sentence, self.counts, attention) | {
            "scorer": scorer_chart(scorer),
            "stops_at_bracket": opens[end] & is_long,
            "leaves_determiner": before(kind["determiner"])[start] & is_long,
            "leaves_modifier": (before(kind["modifier"]) & after(noun))[start] & is_long,
            "splits_nouns": (before(noun) & after(noun))[start] & is_long,
            "starts_with_suffix": after(suffix)[start],
            "ends_with_suffix": (before(suffix) & after(noun))[end],
            "starts_with_verb": after(kind["verb"])[start],
            "verb_to_break": after(kind["verb"])[start] & breaks[end],
            "stops_at_verb": (before(noun) & after(kind["verb"]))[end],
            "stops_at_linker": before_linker,
            "long_stops_at_linker": before_linker & is_long,
            "long_follows_linker": before(kind["linker"])[start] & is_long,
            "long_reaches_break": breaks[end] & is_long,
            "determiner_to_linker": after(kind["determiner"])[start] & before_linker,
            "stops_at_tight_linker": before_tight & ~is_long,
            "head_to_tight_linker": opens_as_head & before_tight,
            "starts_with_preposition": np.append(kind["preposition"], False)[start],
            "ends_with_preposition": before(kind["preposition"])[end],
        }
