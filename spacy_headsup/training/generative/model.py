"""A network with its vocabulary, its form on disk, and the record of its training."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from torch import nn

from ...encoders.devices import seeded
from ...errors import InputError, OutputError
from ...io.access import Access
from ...io.checksums import checksum
from ...io.formats import Format, built
from ...io.outputs import FORCE_ADVICE, check_replaceable, forcing, is_forced, write_output
from ...io.reading import PathLike
from ...models.networks import GenerativeDesign, Weights
from ...parsing.network import as_arrays, load_weights
from ..checkpoints import History
from .vocabulary import Vocabulary

RECORD_FILE = "training.json"


@dataclass(frozen=True)
class Perplexity:
    """Perplexity over `tokens`: each sentence's words and one more. `skipped` counts sentences."""

    value: float
    tokens: int
    skipped: int


class Model:
    """A new one has random weights. It is saved as one safetensors file."""

    STORED: ClassVar[type[Weights[GenerativeDesign]]]
    RECORD_FORMAT: ClassVar[Format]
    # The command that trains one, and the dataclass of its sizes.
    COMMAND: ClassVar[str]
    ARCHITECTURE: ClassVar[type]
    network: nn.Module
    # The file that it was loaded from, and its checksum then.
    _read_from: tuple[Path, str] | None = None

    def __init__(self, architecture: Any, vocabulary: Vocabulary) -> None:
        self.architecture, self.vocabulary = architecture, vocabulary

    def to_bytes(self) -> bytes:
        design = GenerativeDesign(asdict(self.architecture), self.vocabulary.terminals[1:])
        return self.STORED(design, as_arrays(self.network.state_dict())).to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes, source: PathLike = "The saved bytes") -> Self:
        stored = cls.STORED.load(source, data)
        with stored.FORMAT.expecting_fields(source), seeded():
            architecture: Any = built(cls.ARCHITECTURE, stored.design.architecture)
            model = cls(architecture, Vocabulary(stored.design.words))
            load_weights(model.network, stored.arrays)
        return model

    @classmethod
    def check_folder(cls, folder: PathLike) -> None:
        """Refuse a folder in which a training run would replace what it must not."""
        check_replaceable(Path(folder, cls.STORED.FILE))
        check_replaceable(record := Path(folder, RECORD_FILE))
        if record.exists() and not is_forced():
            try:
                cls.RECORD_FORMAT.read(record)
            except InputError as error:
                problem = "is the record of another kind of model."
                raise OutputError(f"{record} {problem} {FORCE_ADVICE}") from error

    def save(self, folder: PathLike, *, force: bool = False, like: Access | None = None) -> None:
        """Write the model into a folder. The folder's other files stay.

        `like` is the access of a private text, whose words are in the vocabulary.
        """
        file = Path(folder, self.STORED.FILE)
        is_saved_back = file.is_file() and self._read_from == (file.resolve(), checksum(file))
        with forcing(force or is_saved_back):
            write_output(file, self.to_bytes(), like)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        if (path := Path(folder, cls.STORED.FILE)).is_file():
            model = cls.from_bytes(path.read_bytes(), path)
            model._read_from = path.resolve(), checksum(path)
            return model
        advice = f"`{cls.COMMAND}` makes one, or finishes a stopped run."
        raise InputError(folder, f"there is no {cls.STORED.FILE} here. {advice}")


M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Trained(Generic[M]):
    """A trained model, and the record of its training."""

    model: M
    record: dict[str, Any]

    @classmethod
    def of(cls, model: M, recipe: Any, history: History, facts: dict[str, Any]) -> Self:
        outcome = {
            "best_epoch": history.best_epoch + 1,
            "dev_perplexity": history.epochs[history.best_epoch].dev,
            "epochs": list(map(asdict, history.epochs)),
        }
        return cls(model, {**facts, **outcome, "recipe": asdict(recipe)})

    def __str__(self) -> str:
        return "epoch {best_epoch}, dev perplexity {dev_perplexity:.1f}".format(**self.record)

    def save(self, folder: PathLike, *, force: bool = False, like: Access | None = None) -> None:
        with forcing(force):
            self.model.check_folder(folder)
            self.model.save(folder, like=like)
            write_output(Path(folder, RECORD_FILE), self.model.RECORD_FORMAT.text(self.record))
