"""Self-training: the scorer learns the minimum-risk tree of its teachers, then becomes one."""

import copy
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...charts.cky import best_tree
from ...charts.marginals import span_marginals
from ...cues.counts import CueCounts
from ...cues.scores import cue_scores
from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...modelling.devices import seeded
from ...trees import Span
from ..decoding import Chart
from .grammar_teacher import GrammarTeacher
from .scorer import Features, SpanScorer
from .tree_loss import scorer_settings, train_on_brackets

# The teachers' shares, beside 1 for the last round's scorer. All grammars together have one share.
_CUED_SHARE, _GRAMMAR_SHARE = 0.3, 1.0
# A round reads at least this many sentences, in as many passes as that takes, up to five.
_SENTENCES_A_ROUND = 5000


def _probabilities(scores: Iterable[Chart]) -> list[Chart]:
    return [span_marginals(chart)[0].astype(np.float32) for chart in scores]


@dataclass(frozen=True)
class SelfTraining:
    """One run on some text. With a `start`, each round adapts that scorer."""

    examples: Sequence[Features]
    cued: Sequence[Chart]
    encoder: EncoderIdentity
    start: SpanScorer | None = None
    progress: bool = False

    @classmethod
    def on(
        cls,
        observations: Iterable[Observation],
        counts: CueCounts,
        heads: Sequence[int],
        encoder: EncoderIdentity,
        start: SpanScorer | None = None,
        progress: bool = False,
    ) -> "SelfTraining":
        """Prepare observations of all heads. With no `heads`, the control is the first teacher."""
        usable = [seen for seen in observations if len(seen.sentence.words) > 1]
        cued = _probabilities(
            cue_scores(seen.sentence, counts, seen.attention(heads) if heads else None)
            for seen in usable
        )
        return cls(list(map(Features.of, usable)), cued, encoder, start, progress)

    def run(self, plan: Sequence[int], seed: int) -> SpanScorer:
        return deque(self.rounds(plan, seed), maxlen=1)[0][0]

    def rounds(
        self, plan: Sequence[int], seed: int, teacher: SpanScorer | None = None
    ) -> Iterator[tuple[SpanScorer, list[list[Span]]]]:
        """Yield each round's scorer, and the trees that it was trained on."""
        scorer, grammars = teacher or self.start, 0
        grammar_sums = [np.zeros_like(chart) for chart in self.cued]
        for number, new_grammars in enumerate(plan, 1):
            name = f"Round {number}/{len(plan)}" if self.progress else ""
            votes = list(self.cued)
            if scorer is not None:
                own = scorer.probabilities(self.examples)
                votes = [a + _CUED_SHARE * b for a, b in zip(own, votes, strict=True)]
            for _ in range(new_grammars):
                assert scorer is not None
                layer, grammars = grammars % len(scorer.layers), grammars + 1
                grammar = GrammarTeacher(layer, 100 * seed + grammars, name and f"{name}, grammar")
                for total, chart in zip(
                    grammar_sums, grammar.span_probabilities(self.examples, own), strict=True
                ):
                    total += chart
            share = _GRAMMAR_SHARE / max(grammars, 1)
            trees = [best_tree(a + share * b) for a, b in zip(votes, grammar_sums, strict=True)]
            scorer = self.distil(trees, 100 * seed + number, name and f"{name}, scorer")
            yield scorer, trees

    def distil(self, trees: Sequence[Sequence[Span]], seed: int, progress: str = "") -> SpanScorer:
        """Train a new scorer on these trees. Going on from the last would keep its errors."""
        with seeded(seed):
            scorer = copy.deepcopy(self.start) if self.start else SpanScorer(self.encoder)
        scorer.encoder = self.encoder
        scorer.made_from = {"start": scorer.made_from or None, "raw_sentences": len(trees)}
        epochs = min(math.ceil(_SENTENCES_A_ROUND / len(trees)), 2 if self.start else 5)
        settings = scorer_settings(epochs, 16, 1e-3 if self.start else 2e-3, seed)
        train_on_brackets(scorer, list(zip(self.examples, trees, strict=True)), settings, progress)
        return scorer
