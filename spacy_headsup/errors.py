"""The errors and the warning that a user can meet."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

# What requirements-light.txt leaves out.
HEAVY_PACKAGES = (
    *("huggingface_hub", "llvmlite", "matplotlib", "numba", "onnx", "onnxscript"),
    *("spacy_transformers", "torch", "transformers"),
)


class HeadsupError(ValueError):
    """A mistake that the user can mend. The message says how."""


class InputError(HeadsupError):
    """A file that cannot be read as it is."""

    def __init__(self, path: str | PathLike[str], problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}" if self.line else str(self.path)
        return f"{place}: {self.problem}"


class MissingFieldError(InputError):
    """A table or JSONL file without the column or field that was asked for."""


class OutputError(HeadsupError, OSError):
    """A file that cannot be written, or must not be."""


class ConfigError(HeadsupError):
    """A setting with a value that cannot work."""


class PatternError(HeadsupError):
    """A search pattern that cannot be read, or that is for other trees. The message says why."""


class EncoderError(HeadsupError):
    """An encoder that cannot be loaded, or that a ranking or scorer was not made for."""


class NotFittedError(HeadsupError):
    """The method needs a ranking or scorer that the parser does not have."""


class TooLittleTextError(HeadsupError):
    """There is not enough text to learn from."""


class NotParsedError(HeadsupError):
    """The Doc has no tree here, or its tokens have changed since it was parsed."""


class NonConstituentError(HeadsupError):
    """The span is not a node of its sentence's tree."""


class TrainingError(HeadsupError):
    """Training cannot start or go on."""


class NotInstalledError(HeadsupError, ImportError):
    """The light install lacks a package that this needs."""


class HeadsupWarning(UserWarning):
    """The work goes on, but the result may be worse than it could be."""


@contextmanager
def needing_full_install(what: str, otherwise: str = "") -> Iterator[None]:
    """Say what to install, if an import in the block finds one of the heavy packages missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in HEAVY_PACKAGES:
            raise
        raise NotInstalledError(
            f"{what} needs {package}, which the light install leaves out. Run `pip install .` in "
            f"your clone of spacy-headsup{otherwise and f', or {otherwise}'}."
        ) from error
