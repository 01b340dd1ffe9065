"""A second teacher for the scorer: a neural PCFG over clusters of hidden states.

Alone it is weaker than the cues. But it must explain a whole sentence with few rules, so it errs
elsewhere than the scorer does, and their average beats both.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Int
from torch import Tensor, nn
from torch.nn import functional

from ..charts.cky import Chart
from ..charts.inside import log_likelihood
from ..charts.inside_decoding import span_marginals
from ..encoders.devices import seeded
from ..encoders.pieces import Encoded
from ..parsing.refined.scorer import word_states
from .generative.rules import NeuralRules
from .loop import train
from .plan import TrainingSettings, batches_by_length

_CLUSTERS, _CLUSTERED_WORDS, _CLUSTER_WIDTH = 400, 25_000, 128
_TRAINING_SENTENCES, _TRAINING_WORDS, _PARSED_WORDS = 3000, 25, 60
# Parse-focusing: a span's probability under the other teachers, times this, joins its score.
_FIRST_FOCUS, _LAST_FOCUS = 5.0, 1.5


class _Sizes:
    nonterminals, preterminals, symbols, embedding_size, quick_start = 20, 40, 60, 64, True


@dataclass(frozen=True)
class GrammarTeacher:
    """`layer` says which of the encoder's layers to cluster."""

    layer: int
    seed: int
    progress: str = ""

    def span_probabilities(
        self, examples: Sequence[Encoded], focus: Sequence[Chart]
    ) -> list[Chart]:
        """Train a grammar, and return its marginals. Those of very long sentences are zero."""
        with seeded(self.seed):
            words = self._cluster(examples)
            rules = NeuralRules(_Sizes(), _CLUSTERS)
        usable = [
            pair for pair in zip(words, focus, strict=True) if 2 < len(pair[0]) <= _TRAINING_WORDS
        ]
        found = [np.zeros_like(chart) for chart in focus]
        if not usable:
            return found
        self._train(rules, usable[:_TRAINING_SENTENCES])
        with torch.no_grad():
            tables = rules.tables()
        for batch in batches_by_length(list(map(len, words)), 16, limit=_PARSED_WORDS):
            padded, lengths = _padded([words[index] for index in batch])
            marginals = span_marginals(tables.for_sentences(padded), lengths).nonterminals.sum(-1)
            for index, chart in zip(batch, marginals.numpy(), strict=True):
                found[index] = chart[: len(found[index]), : len(found[index])].copy()
        return found

    def _cluster(self, examples: Sequence[Encoded]) -> list[Int[Tensor, " words"]]:
        """Name each word by spherical k-means on its state's principal components."""
        rows, count = [], 0
        for index in torch.randperm(len(examples)).tolist():
            if count < _CLUSTERED_WORDS:
                rows.append(self._states(examples[index]))
                count += len(rows[-1])
        sample = torch.cat(rows)[torch.randperm(count)]
        mean, spread = sample.mean(0), sample.std(0) + 1e-6
        sample.sub_(mean).div_(spread)
        basis = torch.pca_lowrank(sample[:8000], min(_CLUSTER_WIDTH, *sample.shape))[2]
        points = functional.normalize(sample @ basis)
        centres = points[:_CLUSTERS]
        for _ in range(8):
            nearest = (points @ centres.T).argmax(1)
            centres = functional.normalize((1e-6 * centres).index_add_(0, nearest, points))
        return [((self._states(e) - mean) / spread @ basis @ centres.T).argmax(1) for e in examples]

    def _states(self, example: Encoded) -> Tensor:
        states = word_states(example, [self.layer])[:, 0].float()
        return functional.layer_norm(states, states.shape[-1:])

    def _train(self, rules: NeuralRules, examples: Sequence[tuple[Tensor, Chart]]) -> None:
        epochs = 3 if len(examples) > 1500 else 5
        settings = TrainingSettings(
            epochs=epochs,
            batch_size=16,
            learning_rate=8e-3,
            betas=(0.75, 0.999),
            max_gradient_norm=3,
            schedule="linear",
            seed=self.seed,
        )
        seen = 0

        def batch_loss(batch: list[tuple[Tensor, Chart]]) -> Tensor:
            nonlocal seen
            weight = np.interp(seen, [0, epochs * len(examples)], [_FIRST_FOCUS, _LAST_FOCUS])
            seen += len(batch)
            padded, lengths = _padded([words for words, _ in batch])
            bonus = torch.zeros(len(batch), padded.shape[1] + 1, padded.shape[1] + 1, 1)
            for row, (_, chart) in enumerate(batch):
                bonus[row, : len(chart), : len(chart), 0] = torch.from_numpy(weight * chart)
            scores = rules.tables().for_sentences(padded)
            return -log_likelihood(scores, lengths, span_scores=bonus).mean()

        lengths = [len(words) for words, _ in examples]
        verbose = bool(self.progress)
        train(
            rules,
            examples,
            lengths,
            batch_loss,
            settings,
            description=self.progress,
            verbose=verbose,
        )


def _padded(sentences: list[Tensor]) -> tuple[Tensor, Tensor]:
    lengths = torch.tensor([len(words) for words in sentences])
    return nn.utils.rnn.pad_sequence(sentences, batch_first=True), lengths
