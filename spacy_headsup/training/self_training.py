"""Self-training: the scorer learns the minimum-risk tree of its teachers, then becomes one."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..charts.cky import Chart, best_tree
from ..cues.counts import CueCounts
from ..encoders.pieces import Encoded
from ..models.identity import EncoderIdentity
from ..models.networks import SCORER_LAYERS, ScorerDesign, ScorerModel
from ..parsing.cued.chances import cued_chances
from ..parsing.network import load_weights
from ..parsing.refined.scorer import SpanScorer
from ..trees import Span
from .examples import Example
from .grammar_teacher import GrammarTeacher
from .losses import scorer_loss
from .observations import Observation
from .plan import batches_by_length
from .spans import span_settings, train_spans

# The teachers' shares, beside 1 for the last round's scorer. All grammars together have one share.
_CUED_SHARE, _GRAMMAR_SHARE = 0.3, 1.0
# A round reads at least this many sentences, in as many passes as that takes, up to five.
_SENTENCES_A_ROUND = 5000


def probabilities(scorer: ScorerModel, examples: Sequence[Encoded]) -> list[Chart]:
    network, found = SpanScorer.of(scorer), dict[int, Chart]()
    for batch in batches_by_length([len(encoded.piece.sentence) for encoded in examples], 32):
        charts = network.chances([examples[at] for at in batch])
        found |= {at: chart.astype(np.float32) for at, chart in zip(batch, charts, strict=True)}
    return [found[index] for index in range(len(examples))]


@dataclass(frozen=True)
class SelfTraining:
    """One run on some text. With a `start`, each round adapts that scorer."""

    examples: Sequence[Encoded]
    cued: Sequence[Chart]
    encoder: EncoderIdentity
    start: ScorerModel | None = None
    progress: bool = False

    @classmethod
    def on(
        cls,
        observations: Iterable[Observation],
        counts: CueCounts,
        heads: Sequence[int],
        encoder: EncoderIdentity,
        start: ScorerModel | None = None,
        progress: bool = False,
    ) -> "SelfTraining":
        """Prepare observations of all heads. With no `heads`, the control is the first teacher."""
        usable = [seen for seen in observations if len(seen.sentence.words) > 1]
        charts = (
            cued_chances(seen.sentence, counts, seen.attention(heads) if heads else None)
            for seen in usable
        )
        cued = [chart.astype("f4") for chart in charts]
        return cls(
            examples=[seen.encoded for seen in usable],
            cued=cued,
            encoder=encoder,
            start=start,
            progress=progress,
        )

    def run(self, plan: Sequence[int], seed: int) -> ScorerModel:
        return deque(self.rounds(plan, seed), maxlen=1)[0][0]

    def rounds(
        self, plan: Sequence[int], seed: int, teacher: ScorerModel | None = None
    ) -> Iterator[tuple[ScorerModel, list[list[Span]]]]:
        """Yield each round's scorer, and the trees that it was trained on."""
        scorer, grammars = teacher or self.start, 0
        grammar_sums = [np.zeros_like(chart) for chart in self.cued]
        for number, new_grammars in enumerate(plan, 1):
            name = f"Round {number}/{len(plan)}" if self.progress else ""
            votes = list(self.cued)
            if scorer is not None:
                scored = probabilities(scorer, self.examples)
                votes = [a + _CUED_SHARE * b for a, b in zip(scored, votes, strict=True)]
            for _ in range(new_grammars):
                assert scorer is not None
                layer, grammars = (
                    scorer.design.layers[grammars % len(scorer.design.layers)],
                    grammars + 1,
                )
                grammar = GrammarTeacher(layer, 100 * seed + grammars, name and f"{name}, grammar")
                for total, chart in zip(
                    grammar_sums, grammar.span_probabilities(self.examples, scored), strict=True
                ):
                    total += chart
            share = _GRAMMAR_SHARE / max(grammars, 1)
            trees = [best_tree(a + share * b) for a, b in zip(votes, grammar_sums, strict=True)]
            scorer = self.distil(trees, 100 * seed + number, name and f"{name}, scorer")
            yield scorer, trees

    def distil(self, trees: Sequence[Sequence[Span]], seed: int, progress: str = "") -> ScorerModel:
        """Train a new scorer on these trees. Going on from the last would keep its errors."""
        start = self.start
        layers = start.design.layers if start else self.encoder.layers_like(*SCORER_LAYERS)
        made_from = {"start": start and start.design.made_from, "raw_sentences": len(trees)}
        scorer = SpanScorer.new(ScorerDesign(self.encoder, layers, made_from), seed)
        if start:
            load_weights(scorer, start.arrays)
        epochs = min(math.ceil(_SENTENCES_A_ROUND / len(trees)), 2 if start else 5)
        settings = span_settings(epochs, 16, 1e-3 if start else 2e-3, seed)
        examples = list(map(Example.bracketed, self.examples, trees))
        train_spans(scorer, examples, scorer_loss, settings, progress=progress)
        return scorer.stored()
