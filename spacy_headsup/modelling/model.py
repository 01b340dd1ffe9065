"""A network with its vocabulary, its form on disk, and the record of its training."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import safetensors.torch
import torch
from torch import nn

from ..encoders.soundness import check_sound
from ..errors import InputError, OutputError
from ..io.checksums import checksum
from ..io.formats import Format, typed
from ..io.outputs import FORCE_ADVICE, check_replaceable, forcing, is_forced, write_output
from ..io.reading import PathLike
from .checkpoints import History
from .devices import seeded
from .versions import described, version_of
from .vocabulary import Vocabulary
from .weights import check_checksum, checksum_of

RECORD_FILE = "training.json"

# From this version on, a model keeps a checksum of itself.
_CHECKSUM_VERSION = 3


@dataclass(frozen=True)
class Perplexity:
    """Perplexity over `tokens`: each sentence's words and one more. `skipped` counts sentences."""

    value: float
    tokens: int
    skipped: int


class Model:
    """A new one has random weights. It is saved as one safetensors file."""

    FORMAT: ClassVar[Format]
    RECORD_FORMAT: ClassVar[Format]
    FILE: ClassVar[str]
    # The command that trains one, and the dataclass of its sizes.
    COMMAND: ClassVar[str]
    ARCHITECTURE: ClassVar[type]
    network: nn.Module
    # The file that it was loaded from, and its checksum then.
    _read_from: tuple[Path, str] | None = None

    def __init__(self, architecture: Any, vocabulary: Vocabulary) -> None:
        self.architecture, self.vocabulary = architecture, vocabulary

    def to_bytes(self) -> bytes:
        content = {
            "architecture": described(self.architecture),
            "words": self.vocabulary.terminals[1:],
        }
        record = self.FORMAT.record(content)
        weights = {key: value.cpu().clone() for key, value in self.network.state_dict().items()}
        # The description is a tensor too, because safetensors reads metadata from files only.
        text = json.dumps(record | {"sha256": checksum_of(json.dumps(record), weights)})
        description = torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)
        return safetensors.torch.save({"description": description, **weights})

    @classmethod
    def from_bytes(cls, data: bytes, source: PathLike = "The saved bytes") -> Self:
        with cls.FORMAT.expecting_fields(source), seeded():
            weights = safetensors.torch.load(data)
            description = json.loads(weights.pop("description").numpy().tobytes())
            record = cls.FORMAT.checked(source, description)
            if record["version"] >= _CHECKSUM_VERSION:
                check_checksum(record.pop("sha256"), json.dumps(record), weights)
            else:
                check_sound(weights.items())
            architecture = cls.ARCHITECTURE(**typed(cls.ARCHITECTURE, record["architecture"]))
            model = cls(architecture, Vocabulary(typed(list[str], record["words"])))
            model.network.load_state_dict(weights)
        return model

    @classmethod
    def check_folder(cls, folder: PathLike) -> None:
        """Refuse a folder in which a training run would replace what it must not."""
        check_replaceable(Path(folder, cls.FILE))
        check_replaceable(record := Path(folder, RECORD_FILE))
        if record.exists() and not is_forced():
            try:
                cls.RECORD_FORMAT.read(record)
            except InputError as error:
                problem = "is the record of another kind of model."
                raise OutputError(f"{record} {problem} {FORCE_ADVICE}") from error

    def save(self, folder: PathLike, *, force: bool = False) -> None:
        """Write the model into a folder. The folder's other files stay."""
        file = Path(folder, self.FILE)
        is_saved_back = file.is_file() and self._read_from == (file.resolve(), checksum(file))
        with forcing(force or is_saved_back):
            write_output(file, self.to_bytes())

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        if (path := Path(folder, cls.FILE)).is_file():
            model = cls.from_bytes(path.read_bytes(), path)
            model._read_from = path.resolve(), checksum(path)
            return model
        advice = f"`{cls.COMMAND}` makes one, or finishes a stopped run."
        raise InputError(folder, f"there is no {cls.FILE} here. {advice}")


M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Trained(Generic[M]):
    """A trained model, and the record of its training."""

    model: M
    record: dict[str, Any]
    version: int = 1

    @classmethod
    def of(cls, model: M, recipe: Any, history: History, facts: dict[str, Any]) -> Self:
        outcome = {
            "best_epoch": history.best_epoch + 1,
            "dev_perplexity": history.epochs[history.best_epoch].dev,
            "epochs": list(map(asdict, history.epochs)),
        }
        return cls(model, {**facts, **outcome, "recipe": described(recipe)}, version_of(recipe))

    def __str__(self) -> str:
        return "epoch {best_epoch}, dev perplexity {dev_perplexity:.1f}".format(**self.record)

    def save(self, folder: PathLike, *, force: bool = False) -> None:
        form = replace(self.model.RECORD_FORMAT, version=self.version)
        with forcing(force):
            self.model.check_folder(folder)
            self.model.save(folder)
            write_output(Path(folder, RECORD_FILE), form.text(self.record))
