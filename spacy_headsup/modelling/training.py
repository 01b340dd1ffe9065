"""The one training loop: batches by length, curriculum, schedule, checkpoints and resuming.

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
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from ..errors import ConfigError, HeadsupError
from ..io.writing import FileKind
from ..progress import progress_bar
from .devices import seed_generators, seeded

CHECKPOINT_NAME = "checkpoint.safetensors"
_CHECKPOINT_VERSIONS = "1", "2"
_CHECKPOINT = FileKind("a checkpoint", ".safetensors", rb'"history":"\{\\"epochs')
_SCHEDULES = ("constant", "linear", "plateau")

Example = TypeVar("Example")


class TrainingError(HeadsupError):
    """Training cannot start or go on."""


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

    `schedule` is "constant", "linear" (down to 0 at the last step) or "plateau" (halved after
    each epoch that does not improve the dev measure). Weight decay is decoupled, as in AdamW.
    """

    epochs: int
    batch_size: int = 16
    learning_rate: float = 1e-3
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.0
    max_gradient_norm: float | None = None
    schedule: Literal["constant", "linear", "plateau"] = "constant"
    curriculum: Curriculum | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate"):
            if not getattr(self, name) > 0:
                raise ConfigError(f"{name} must be above 0, not {getattr(self, name)}.")
        if self.schedule not in _SCHEDULES:
            raise ConfigError(f"schedule must be one of {_SCHEDULES}, not {self.schedule!r}.")


@dataclass(frozen=True)
class Epoch:
    """What one epoch did: its mean loss an example, and the dev measure after it."""

    examples: int
    loss: float
    dev: float | None
    seconds: float

    def __str__(self) -> str:
        dev = "" if self.dev is None else f", dev {self.dev:.4g}"
        return f"loss {self.loss:.4g}{dev}, {self.seconds:.0f} s"


@dataclass
class History:
    """The finished epochs, and how far the next one has come."""

    epochs: list[Epoch] = field(default_factory=list)
    batches_done: int = 0
    loss_sum: float = 0.0
    seconds: float = 0.0

    @property
    def best_epoch(self) -> int:
        """The index of the epoch with the lowest dev measure; without one, the last."""
        measured = [(e.dev, index) for index, e in enumerate(self.epochs) if e.dev is not None]
        return min(measured)[1] if measured else len(self.epochs) - 1

    @property
    def setbacks(self) -> int:
        """How many epochs did not improve the dev measure."""
        devs = [epoch.dev for epoch in self.epochs if epoch.dev is not None]
        return sum(devs[index] >= min(devs[:index]) for index in range(1, len(devs)))


@dataclass
class Progress:
    """Where a run stands. `train` keeps it up to date, for a loss that changes on the way."""

    step: int = 0
    steps: int = 1
    # The epochs done, and the share of the present one.
    epochs: float = 0.0


def batches_by_length(
    lengths: Sequence[int], batch_size: int, *, limit: int | None = None, seed: str | None = None
) -> list[list[int]]:
    """Group the indices of examples of like length, leaving out those longer than `limit`.

    With a seed the batches are shuffled; without one they go from short to long.
    """
    order = [index for index, length in enumerate(lengths) if limit is None or length <= limit]
    shuffler = random.Random(seed)
    if seed is not None:
        shuffler.shuffle(order)
    order.sort(key=lengths.__getitem__)
    batches = [order[start : start + batch_size] for start in range(0, len(order), batch_size)]
    if seed is not None:
        shuffler.shuffle(batches)
    return batches


def train(
    model: nn.Module,
    examples: Sequence[Example],
    lengths: Sequence[int],
    batch_loss: Callable[[list[Example]], Tensor],
    settings: TrainingSettings,
    *,
    dev_measure: Callable[[], float] | None = None,
    optimizer: torch.optim.Optimizer | None = None,
    held_back: Collection[int] = (),
    progress: Progress | None = None,
    checkpoint_dir: Path | None = None,
    checkpoint_seconds: float = 60.0,
    identity: str = "",
    version: int = 1,
    description: str = "Training",
    verbose: bool = True,
) -> History:
    """Train `model` in place, and leave it in eval mode with its best epoch's weights.

    `batch_loss` returns the mean loss of a batch. `dev_measure` (lower is better) runs after each
    epoch, in eval mode and without gradients. An `optimizer` replaces the AdamW of `settings`,
    and each of its groups is clipped apart, at its own "max_norm" if it has one. The examples
    whose numbers are `held_back` join in the second half of the epochs.
    With `checkpoint_dir`, the state is saved after each epoch and every `checkpoint_seconds`, and
    a run found there is continued if its settings, lengths and `identity` (say, a digest of the
    data) are the same. The caller seeds the model's initial weights.
    """
    plan = plan_epochs(lengths, settings, held_back)
    progress = progress or Progress()
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = optimizer or adam(parameters, settings)
    initial_rates = [group["lr"] for group in optimizer.param_groups]
    fingerprint = _fingerprint(settings, lengths, identity)
    run = _Run(model, optimizer, checkpoint_dir, fingerprint, version)
    history = run.resume()
    if verbose and (history.epochs or history.batches_done):
        place = f"{len(history.epochs)} epochs and {history.batches_done} batches"
        print(f"Resuming from {checkpoint_dir}, after {place}.", file=sys.stderr)
    progress.steps = sum(map(len, plan))

    device = parameters[0].device
    with seeded(device=device):
        for epoch in range(len(history.epochs), settings.epochs):
            model.train()
            label = f"{description}, epoch {epoch + 1}/{settings.epochs}"
            steps_before = sum(map(len, plan[:epoch]))
            saved_at = time.monotonic()
            remaining = plan[epoch][history.batches_done :]
            for batch in progress_bar(remaining, description=label, unit="batches", show=verbose):
                started, step = time.monotonic(), steps_before + history.batches_done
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
                    run.save(history)
                    saved_at = time.monotonic()

            model.eval()
            _seed_step(settings.seed, -1, device)  # The dev measure's noise is alike each epoch.
            with torch.no_grad():
                dev = None if dev_measure is None else float(dev_measure())
            count = sum(map(len, plan[epoch]))
            done = Epoch(count, history.loss_sum / count, dev, history.seconds)
            history = History([*history.epochs, done])
            if dev is not None and history.best_epoch == epoch:
                run.best_weights = _copy_weights(model)
            run.save(history)
            if verbose:
                print(f"{label}: {done}", file=sys.stderr)

    if run.best_weights:
        model.load_state_dict(run.best_weights)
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


def discard_checkpoint(folder: Path) -> None:
    _CHECKPOINT.check(folder / CHECKPOINT_NAME)
    (folder / CHECKPOINT_NAME).unlink(missing_ok=True)


def checkpoint_version(folder: Path | None) -> str | None:
    """Return None where there is no checkpoint. `train` reports one that is damaged."""
    if folder is not None:
        with (
            suppress(OSError, safetensors.SafetensorError),
            safetensors.safe_open(folder / CHECKPOINT_NAME, framework="pt") as stored,
        ):
            return (stored.metadata() or {}).get("version")
    return None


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
    return batches_by_length(lengths, settings.batch_size, limit=limit, seed=seed)


def _seed_step(seed: int, step: int, device: torch.device) -> None:
    # The CPU generator reads only 32 bits, so the two numbers are mixed, not packed.
    seed_generators(random.Random(f"{seed}/{step}").getrandbits(32), device)


def _rate_factor(settings: TrainingSettings, fraction_done: float, setbacks: int) -> float:
    factors = {"constant": 1.0, "linear": 1.0 - fraction_done, "plateau": 0.5**setbacks}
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


def _fingerprint(settings: TrainingSettings, lengths: Sequence[int], identity: str) -> str:
    described = asdict(settings)
    if settings.schedule != "linear":
        del described["epochs"]  # no step depends on it, so a finished run can be extended
    text = json.dumps([described, [int(length) for length in lengths], identity])
    return hashlib.sha256(text.encode()).hexdigest()


def _copy_weights(model: nn.Module) -> dict[str, Tensor]:
    # Copies also untie shared weights, which safetensors refuses.
    return {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}


@dataclass
class _Run:
    """What a checkpoint holds. It is one file, so that it is replaced all at once."""

    model: nn.Module
    optimizer: torch.optim.Optimizer
    folder: Path | None
    fingerprint: str
    version: int
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def save(self, history: History) -> None:
        if self.folder is None:
            return
        groups = {"model": _copy_weights(self.model), "best": self.best_weights}
        groups |= {str(key): state for key, state in self.optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": value.cpu().contiguous()
            for group, members in groups.items()
            for name, value in members.items()
            if value is not None
        }
        metadata = {
            "version": str(self.version),
            "fingerprint": self.fingerprint,
            "history": json.dumps(asdict(history)),
        }
        _CHECKPOINT.write(self.folder / CHECKPOINT_NAME, safetensors.torch.save(tensors, metadata))

    def resume(self) -> History:
        if self.folder is None or not (path := self.folder / CHECKPOINT_NAME).exists():
            return History()
        advice = "Delete it to start again, or choose another folder."
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safetensors.safe_open(path, framework="pt") as stored:
                metadata = stored.metadata() or {}
                if metadata.get("version") not in _CHECKPOINT_VERSIONS:
                    raise TrainingError(f"{path} is not a checkpoint of this version. {advice}")
                if metadata["fingerprint"] != self.fingerprint:
                    raise TrainingError(f"{path} is from other data or settings. {advice}")
                for key in stored.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
            self.model.load_state_dict(groups.pop("model"))
            self.best_weights = groups.pop("best", {})
            state = {int(key): members for key, members in groups.items()}
            self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
            saved = json.loads(metadata["history"])
            history = History(**saved | {"epochs": [Epoch(**e) for e in saved["epochs"]]})
        except (safetensors.SafetensorError, KeyError, ValueError, RuntimeError) as error:
            raise TrainingError(f"{path} cannot be read ({error}). {advice}") from error
        return history
