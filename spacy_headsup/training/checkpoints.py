"""What a run has done so far, and the file from which it goes on."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from ..errors import TrainingError
from ..io.formats import Format
from ..io.outputs import forcing, is_forced, write_output
from ..models.files import Contents, as_written, metadata_of, packed
from ..models.migrations import is_earlier_checkpoint
from ..parsing.network import as_arrays

CHECKPOINT_NAME = "checkpoint.safetensors"
_FORMAT = Format("headsup-checkpoint", version=3)
# A grammar that passes its guide loses less agreement than this.
_MOST_DRIFT = 20
_ADVICE = "Choose another folder, or start again with --force (in Python, delete it first)."


@dataclass(frozen=True)
class Epoch:
    """What one epoch did: its mean loss an example, and the dev measure after it."""

    examples: int
    loss: float
    dev: float | None
    seconds: float
    # With the guide of a run that has one, from 0 to 100.
    agreement: float | None = None

    def __str__(self) -> str:
        dev = "" if self.dev is None else f", dev {self.dev:.4g}"
        guide = "" if self.agreement is None else f", agreement with the guide {self.agreement:.0f}"
        return f"loss {self.loss:.4g}{dev}{guide}, {self.seconds:.0f} s"


@dataclass
class History:
    """The finished epochs, and how far the next one has come."""

    epochs: list[Epoch] = field(default_factory=list)
    batches_done: int = 0
    loss_sum: float = 0.0
    seconds: float = 0.0

    @property
    def best_epoch(self) -> int:
        """The index of the epoch with the lowest dev measure; without one, the last.

        An epoch that agrees far less with the guide than an earlier one did is passed over.
        """
        peaks = accumulate((epoch.agreement or 0 for epoch in self.epochs), max)
        measured = [
            (epoch.dev, index)
            for index, (epoch, peak) in enumerate(zip(self.epochs, peaks, strict=True))
            if epoch.dev is not None and (epoch.agreement or 0) >= peak - _MOST_DRIFT
        ]
        return min(measured)[1] if measured else len(self.epochs) - 1

    @property
    def setbacks(self) -> int:
        """How many epochs did not improve the dev measure."""
        devs = [epoch.dev for epoch in self.epochs if epoch.dev is not None]
        return sum(devs[index] >= min(devs[:index]) for index in range(1, len(devs)))


@dataclass
class Checkpoint:
    """What a checkpoint holds. It is one file, so that it is replaced all at once."""

    model: nn.Module
    optimizer: torch.optim.Optimizer
    folder: Path | None
    fingerprint: str
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def keep_as_best(self) -> None:
        weights = self.model.state_dict()
        self.best_weights = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}

    def save(self, history: History) -> None:
        if self.folder is None:
            return
        groups = {"model": self.model.state_dict(), "best": self.best_weights}
        groups |= {str(key): state for key, state in self.optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": member
            for group, members in groups.items()
            for name, member in members.items()
            if member is not None
        }
        record = {"fingerprint": self.fingerprint, "history": asdict(history)}
        data = packed(_FORMAT, Contents(record, as_arrays(tensors)))
        with forcing():  # `resume` has shown that what is there is this run's.
            write_output(self.folder / CHECKPOINT_NAME, data)

    def resume(self) -> History:
        if (found := _found(self.folder, [self.fingerprint])) is None:
            return History()
        path, (record, arrays) = found
        with _explaining_damage(path):
            groups: dict[str, dict[str, Tensor]] = {}
            for key, array in arrays.items():
                group, name = key.split("/", 1)
                groups.setdefault(group, {})[name] = torch.tensor(array)
            self.model.load_state_dict(groups.pop("model"))
            self.best_weights = groups.pop("best", {})
            state = {int(key): members for key, members in groups.items()}
            self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
            epochs = [Epoch(**epoch) for epoch in record["history"]["epochs"]]
            return History(**record["history"] | {"epochs": epochs})


def run_to_resume(folder: Path | None, fingerprints: Collection[str]) -> str | None:
    """Return which of these runs has a checkpoint in the folder."""
    found = _found(folder, fingerprints)
    return found[1].record["fingerprint"] if found else None


def _found(folder: Path | None, fingerprints: Collection[str]) -> tuple[Path, Contents] | None:
    """Any other checkpoint than these runs' is refused, unless it may be replaced."""
    if folder is None or not (path := folder / CHECKPOINT_NAME).exists():
        return None
    try:
        with _explaining_damage(path):
            if is_earlier_checkpoint(metadata_of(data := path.read_bytes())):
                raise TrainingError(f"An earlier release began the run in {folder}. {_ADVICE}")
            contents = as_written(_FORMAT, data, path)
            if contents.record["fingerprint"] not in fingerprints:
                raise TrainingError(f"{path} is from other data or settings. {_ADVICE}")
    except TrainingError:
        if is_forced():
            return None
        raise
    return path, contents


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except TrainingError:
        raise
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise TrainingError(f"{path} cannot be read ({error}). {_ADVICE}") from error
