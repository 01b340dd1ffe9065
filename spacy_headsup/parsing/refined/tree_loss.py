"""Training the span scorer on brackets. Whole trees and partial ones take the same loss."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...charts.headed import log_partition
from ...encoders.states import StoredPiece
from ...modelling.plan import TrainingSettings
from ...modelling.training import train
from ...trees import Span
from ...trees.tree import crossing_chart
from .scorer import Features, SpanScorer

_RULED_OUT = -1e3

Bracketed = tuple[Features | StoredPiece, Sequence[Span]]


def bracket_loss(
    scores: Tensor, arcs: Tensor, lengths: Sequence[int], brackets: Iterable[Sequence[Span]]
) -> Tensor:
    """Return minus the log probability, per word, that a tree crosses none of its brackets."""
    crossing = np.stack([crossing_chart(scores.shape[1] - 1, spans) for spans in brackets])
    allowed = scores + _RULED_OUT * torch.from_numpy(crossing).to(scores)
    log_all, log_allowed = (log_partition(each, arcs, lengths) for each in (scores, allowed))
    return (log_all - log_allowed).sum() / sum(lengths)


def scorer_settings(epochs: int, batch_size: int, rate: float, seed: int) -> TrainingSettings:
    return TrainingSettings(
        epochs,
        batch_size,
        rate,
        weight_decay=0.01,
        max_gradient_norm=1,
        schedule="linear",
        seed=seed,
    )


def train_on_brackets(
    scorer: SpanScorer,
    examples: Sequence[Bracketed],
    settings: TrainingSettings,
    progress: str,
    checkpoints: Path | None = None,
) -> None:
    def batch_loss(batch: list[Bracketed]) -> Tensor:
        features = [
            own if isinstance(own, Features) else Features.of(own.read(scorer.layers))
            for own, _ in batch
        ]
        scores, arcs = scorer(features)
        return bracket_loss(scores, arcs, list(map(len, features)), (s for _, s in batch))

    lengths = [len(features) for features, _ in examples]
    train(
        scorer,
        examples,
        lengths,
        batch_loss,
        settings,
        checkpoint_dir=checkpoints,
        description=progress,
        verbose=bool(progress),
    )
