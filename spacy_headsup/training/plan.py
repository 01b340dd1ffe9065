"""A run's settings, and which examples share a batch in each of its epochs."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from ..errors import ConfigError, TrainingError

_SCHEDULES = ("constant", "linear", "warmed", "plateau")


@dataclass(frozen=True)
class Curriculum:
    """A length limit that starts at `start` and rises by `step` each epoch, up to `stop`."""

    start: int
    step: int
    stop: int

    def limit(self, epoch: int) -> int:
        """Return the longest length trained on in an epoch, counted from 0."""
        return min(self.start + self.step * epoch, self.stop)


@dataclass(frozen=True)
class TrainingSettings:
    """How to train.

    `schedule` is "constant", "linear" (down to 0 at the last step), "warmed" (the same, after a
    short rise from near 0) or "plateau" (halved after each epoch that does not improve the dev
    measure). Weight decay is decoupled, as in AdamW.
    """

    epochs: int
    batch_size: int = 16
    learning_rate: float = 1e-3
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.0
    max_gradient_norm: float | None = None
    schedule: Literal["constant", "linear", "warmed", "plateau"] = "constant"
    curriculum: Curriculum | None = None
    seed: int = 0
    # A batch of long examples ends at this many tokens, before it has `batch_size` examples.
    batch_tokens: int | None = None

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate"):
            if not getattr(self, name) > 0:
                raise ConfigError(f"{name} must be above 0, not {getattr(self, name)}.")
        if self.schedule not in _SCHEDULES:
            raise ConfigError(f"schedule must be one of {_SCHEDULES}, not {self.schedule!r}.")


def batches_by_length(
    lengths: Sequence[int],
    batch_size: int,
    *,
    limit: int | None = None,
    seed: str | None = None,
    tokens: int | None = None,
) -> list[list[int]]:
    """Group the indices of examples of like length, leaving out those longer than `limit`.

    With a seed the batches are shuffled; without one they go from short to long.
    """
    order = [index for index, length in enumerate(lengths) if limit is None or length <= limit]
    shuffler = random.Random(seed)
    if seed is not None:
        shuffler.shuffle(order)
    order.sort(key=lengths.__getitem__)
    batches: list[list[int]] = []
    for index in order:
        most = min(batch_size, tokens // lengths[index]) if tokens else batch_size
        if not batches or len(batches[-1]) >= most:
            batches.append([])
        batches[-1].append(index)
    if seed is not None:
        shuffler.shuffle(batches)
    return batches


def plan_epochs(
    lengths: Sequence[int], settings: TrainingSettings, held_back: Collection[int] = ()
) -> list[list[list[int]]]:
    """Return each epoch's batches."""
    everything = range(len(lengths))
    early = [number for number in everything if number not in held_back]
    plan = []
    for epoch in range(settings.epochs):
        numbers = early if epoch < settings.epochs // 2 else everything
        batches = _epoch_batches([lengths[number] for number in numbers], settings, epoch)
        plan.append([[numbers[index] for index in batch] for batch in batches])
    return plan


def _epoch_batches(
    lengths: Sequence[int], settings: TrainingSettings, epoch: int
) -> list[list[int]]:
    if len(lengths) == 0:
        raise TrainingError("There is nothing to train on: the corpus has no usable sentence.")
    limit = None
    if settings.curriculum is not None:
        if min(lengths) > settings.curriculum.stop:
            raise TrainingError(
                f"Every sentence is longer than the limit of {settings.curriculum.stop}. "
                "Raise the limit, or split the text into sentences."
            )
        limit = max(settings.curriculum.limit(epoch), min(lengths))
    seed = f"{settings.seed}/{epoch}"
    return batches_by_length(
        lengths, settings.batch_size, limit=limit, seed=seed, tokens=settings.batch_tokens
    )
