"""A network with its vocabulary, its form on disk, and the record of its training."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import safetensors.torch
import torch
from torch import nn

from ..errors import InputError
from ..io.formats import Format
from ..io.reading import PathLike
from ..io.writing import FileKind
from .checkpoints import History
from .devices import seeded
from .versions import described, version_of
from .vocabulary import Vocabulary

RECORD_FILE = "training.json"

_WEIGHTS = FileKind("a model", ".safetensors", rb'"description":\{"dtype":"U8"')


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

    def __init__(self, architecture: Any, vocabulary: Vocabulary) -> None:
        self.architecture, self.vocabulary = architecture, vocabulary

    @property
    def version(self) -> int:
        """The earliest version of the format that can hold this model."""
        return 2 if self.vocabulary.has_classes else version_of(self.architecture)

    def to_bytes(self) -> bytes:
        content = {
            "architecture": described(self.architecture),
            "words": self.vocabulary.terminals[1:],
        }
        # The description is a tensor too, because safetensors reads metadata from files only.
        text = json.dumps(replace(self.FORMAT, version=self.version).record(content))
        description = torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)
        weights = {key: value.cpu().clone() for key, value in self.network.state_dict().items()}
        return safetensors.torch.save({"description": description, **weights})

    @classmethod
    def from_bytes(cls, data: bytes, source: PathLike = "The saved bytes") -> Self:
        with cls.FORMAT.expecting_fields(source), seeded():
            weights = safetensors.torch.load(data)
            description = json.loads(weights.pop("description").numpy().tobytes())
            record = cls.FORMAT.checked(source, description)
            model = cls(cls.ARCHITECTURE(**record["architecture"]), Vocabulary(record["words"]))
            model.network.load_state_dict(weights)
        return model

    @classmethod
    def check_folder(cls, folder: PathLike) -> None:
        """Refuse a folder in which a training run would replace files of another kind."""
        _WEIGHTS.check(Path(folder, cls.FILE))
        cls.RECORD_FORMAT.json_file.check(Path(folder, RECORD_FILE))

    def save(self, folder: PathLike) -> None:
        """Write the model into a folder. The folder's other files stay."""
        _WEIGHTS.write(Path(folder, self.FILE), self.to_bytes())

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        if (path := Path(folder, cls.FILE)).is_file():
            return cls.from_bytes(path.read_bytes(), path)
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

    def save(self, folder: PathLike) -> None:
        self.model.check_folder(folder)
        self.model.save(folder)
        form = replace(self.model.RECORD_FORMAT, version=self.version)
        form.write(Path(folder, RECORD_FILE), self.record)
