"""What a run has done so far, and the file from which it goes on."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from ..encoders.soundness import check_sound
from ..io.formats import typed
from ..io.outputs import forcing, is_forced, write_output
from .errors import TrainingError
from .weights import check_checksum, checksum_of

CHECKPOINT_NAME = "checkpoint.safetensors"
_CHECKPOINT_VERSIONS = "1", "2"
_ADVICE = "Choose another folder, or start again with --force (in Python, delete it first)."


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


def checkpoint_version(folder: Path | None) -> str | None:
    """Return None where there is no checkpoint. `train` reports one that is damaged."""
    if folder is not None:
        with (
            suppress(OSError, safetensors.SafetensorError),
            safetensors.safe_open(folder / CHECKPOINT_NAME, framework="pt") as stored,
        ):
            return (stored.metadata() or {}).get("version")
    return None


def _copy_weights(model: nn.Module) -> dict[str, Tensor]:
    # Copies also untie shared weights, which safetensors refuses.
    return {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}


@dataclass
class Checkpoint:
    """What a checkpoint holds. It is one file, so that it is replaced all at once."""

    model: nn.Module
    optimizer: torch.optim.Optimizer
    folder: Path | None
    fingerprint: str
    version: int
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def keep_as_best(self) -> None:
        self.best_weights = _copy_weights(self.model)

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
        metadata["sha256"] = checksum_of(metadata["history"], tensors)
        with forcing():  # `resume` has shown that what is there is this run's.
            write_output(self.folder / CHECKPOINT_NAME, safetensors.torch.save(tensors, metadata))

    def resume(self) -> History:
        if self.folder is None or not (path := self.folder / CHECKPOINT_NAME).exists():
            return History()
        try:
            groups, history = self._read(path)
        except TrainingError:
            if is_forced():
                return History()
            raise
        with _explaining_damage(path):
            self.model.load_state_dict(groups.pop("model"))
            self.best_weights = groups.pop("best", {})
            state = {int(key): members for key, members in groups.items()}
            self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        return history

    def _read(self, path: Path) -> tuple[dict[str, dict[str, Tensor]], History]:
        with _explaining_damage(path), safetensors.safe_open(path, framework="pt") as stored:
            metadata = stored.metadata() or {}
            if metadata.get("version") not in _CHECKPOINT_VERSIONS:
                raise TrainingError(f"{path} is not a checkpoint of this version. {_ADVICE}")
            if metadata["fingerprint"] != self.fingerprint:
                raise TrainingError(f"{path} is from other data or settings. {_ADVICE}")
            tensors = {key: stored.get_tensor(key).clone() for key in stored.keys()}  # noqa: SIM118
            groups: dict[str, dict[str, Tensor]] = {}
            for key, value in tensors.items():
                group, name = key.split("/", 1)
                groups.setdefault(group, {})[name] = value
            saved = json.loads(metadata["history"])
            if "sha256" in metadata:
                check_checksum(metadata["sha256"], metadata["history"], tensors)
            else:
                check_sound([*groups["model"].items(), *groups.get("best", {}).items()])
                typed(History, saved)
            return groups, History(**saved | {"epochs": [Epoch(**e) for e in saved["epochs"]]})


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except TrainingError:
        raise
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise TrainingError(f"{path} cannot be read ({error}). {_ADVICE}") from error
