"""The one training loop.

Every random choice is a function of the seed and the step, so a checkpoint needs no generator
state, and a resumed run ends with the same weights as one that was never stopped.
"""

import hashlib
import json
import math
import random
import sys
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from ..encoders.devices import seed_generators, seeded
from ..errors import TrainingError
from ..io.locks import claimed
from ..progress import progress_bar
from .checkpoints import Checkpoint, Epoch, History
from .plan import TrainingSettings, plan_epochs

Example = TypeVar("Example")
_WARMING_SHARE = 0.05


@dataclass
class Progress:
    """Where a run stands. `train` keeps it up to date, for a loss that changes on the way."""

    step: int = 0
    steps: int = 1
    # The epochs done, and the share of the present one.
    epochs: float = 0.0


def train(
    model: nn.Module,
    examples: Sequence[Example],
    lengths: Sequence[int],
    batch_loss: Callable[[list[Example]], Tensor],
    settings: TrainingSettings,
    *,
    dev_measure: Callable[[], float] | None = None,
    agreement: Callable[[], float] | None = None,
    optimizer: torch.optim.Optimizer | None = None,
    held_back: Collection[int] = (),
    progress: Progress | None = None,
    stop_at: int | None = None,
    checkpoint_dir: Path | None = None,
    checkpoint_seconds: float = 60.0,
    identity: str = "",
    description: str = "Training",
    verbose: bool = True,
) -> History:
    """Train `model` in place, and leave it in eval mode with its best epoch's weights.

    `batch_loss` returns the mean loss of a batch. `dev_measure` (lower is better) runs after each
    epoch, in eval mode and without gradients, and so does the `agreement` with a guide. An
    `optimizer` replaces the AdamW of `settings`, and each of its groups is clipped apart, at its
    own "max_norm" if it has one. The examples whose numbers are `held_back` join in the second
    half of the epochs. A trial ends before the step `stop_at`, with the weights as they are.
    With `checkpoint_dir`, the state is saved after each epoch and every `checkpoint_seconds`, and
    a run found there is continued if its settings, lengths and `identity` (say, a digest of the
    data) are the same. The caller seeds the model's initial weights.
    """
    plan = plan_epochs(lengths, settings, held_back)
    progress = progress or Progress()
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = optimizer or adam(parameters, settings)
    initial_rates = [group["lr"] for group in optimizer.param_groups]
    run = fingerprint(settings, lengths, identity)
    checkpoint = Checkpoint(
        model=model, optimizer=optimizer, folder=checkpoint_dir, fingerprint=run
    )
    progress.steps = sum(map(len, plan))

    device = parameters[0].device
    with claimed(checkpoint_dir), seeded(device=device):
        history = checkpoint.resume()
        if verbose and (history.epochs or history.batches_done):
            place = f"{len(history.epochs)} epochs and {history.batches_done} batches"
            print(f"Resuming from {checkpoint_dir}, after {place}.", file=sys.stderr)
        for epoch in range(len(history.epochs), settings.epochs):
            model.train()
            label = f"{description}, epoch {epoch + 1}/{settings.epochs}"
            steps_before = sum(map(len, plan[:epoch]))
            saved_at = time.monotonic()
            remaining = plan[epoch][history.batches_done :]
            for batch in progress_bar(remaining, description=label, unit="batches", show=verbose):
                started, step = time.monotonic(), steps_before + history.batches_done
                if step == stop_at:
                    model.eval()
                    return history
                _seed_step(settings.seed, step, device)
                progress.step = step
                progress.epochs = epoch + history.batches_done / len(plan[epoch])
                factor = _rate_factor(settings, step / progress.steps, history.setbacks)
                for group, rate in zip(optimizer.param_groups, initial_rates, strict=True):
                    group["lr"] = rate * factor
                loss = batch_loss([examples[index] for index in batch])
                history.loss_sum += len(batch) * _descend(loss, optimizer, settings)
                history.batches_done += 1
                history.seconds += time.monotonic() - started
                if time.monotonic() - saved_at >= checkpoint_seconds:
                    checkpoint.save(history)
                    saved_at = time.monotonic()

            model.eval()
            _seed_step(settings.seed, -1, device)  # The dev measure's noise is alike each epoch.
            with torch.no_grad():
                dev = None if dev_measure is None else float(dev_measure())
                agreed = None if agreement is None else agreement()
            count = sum(map(len, plan[epoch]))
            done = Epoch(
                examples=count,
                loss=history.loss_sum / count,
                dev=dev,
                seconds=history.seconds,
                agreement=agreed,
            )
            history = History([*history.epochs, done])
            if dev is not None and history.best_epoch == epoch:
                checkpoint.keep_as_best()
            checkpoint.save(history)
            if verbose:
                print(f"{label}: {done}", file=sys.stderr)

    if checkpoint.best_weights:
        model.load_state_dict(checkpoint.best_weights)
    model.eval()
    return history


def adam(parameters: Any, settings: TrainingSettings) -> torch.optim.Optimizer:
    return torch.optim.AdamW(
        parameters,
        lr=settings.learning_rate,
        betas=settings.betas,
        weight_decay=settings.weight_decay,
        fused=True,
    )


def _seed_step(seed: int, step: int, device: torch.device) -> None:
    # The CPU generator reads only 32 bits, so the two numbers are mixed, not packed.
    seed_generators(random.Random(f"{seed}/{step}").getrandbits(32), device)


def _rate_factor(settings: TrainingSettings, fraction_done: float, setbacks: int) -> float:
    factors = {"constant": 1.0, "linear": 1.0 - fraction_done, "plateau": 0.5**setbacks}
    factors["warmed"] = min(0.01 + fraction_done / _WARMING_SHARE, factors["linear"])
    return factors[settings.schedule]


def _descend(
    loss: Tensor,
    optimizer: torch.optim.Optimizer,
    settings: TrainingSettings,
) -> float:
    value = loss.item()
    if not math.isfinite(value):
        raise TrainingError(f"The loss became {value}. Train again with a lower learning rate.")
    optimizer.zero_grad()
    loss.backward()
    for group in optimizer.param_groups:
        if (limit := group.get("max_norm", settings.max_gradient_norm)) is not None:
            nn.utils.clip_grad_norm_(group["params"], limit)
    optimizer.step()
    return value


def fingerprint(settings: TrainingSettings, lengths: Sequence[int], identity: str) -> str:
    described = asdict(settings)
    if settings.batch_tokens is None:
        del described["batch_tokens"]
    if settings.schedule not in ("linear", "warmed"):
        del described["epochs"]  # no step depends on it, so a finished run can be extended
    text = json.dumps([described, [int(length) for length in lengths], identity])
    return hashlib.sha256(text.encode()).hexdigest()
