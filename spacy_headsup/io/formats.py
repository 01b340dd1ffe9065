"""Stored formats. Each names itself and its version."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import safetensors
import srsly

from ..errors import InputError
from .checksums import DAMAGE_ADVICE
from .reading import PathLike, list_files, read_lines
from .writing import write_file

T = TypeVar("T")

_DAMAGE = LookupError, TypeError, ValueError, AttributeError, RuntimeError, ArithmeticError


@dataclass(frozen=True)
class Format:
    name: str
    version: int = 1

    def record(self, content: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": self.name, "version": self.version, **content}

    def text(self, content: Mapping[str, Any]) -> str:
        return json.dumps(self.record(content), ensure_ascii=False, indent=1) + "\n"

    def write(self, path: PathLike, content: Mapping[str, Any]) -> None:
        write_file(path, self.text(content))

    def read(self, path: PathLike) -> dict[str, Any]:
        """Read what `write` wrote, at this version or an earlier one."""
        try:
            return self.checked(path, json.loads("\n".join(read_lines(path))))
        except json.JSONDecodeError as error:
            problem = f"not a {self.name} file ({error.msg})."
            raise InputError(path, problem, error.lineno) from error

    def checked(self, source: PathLike, record: object) -> dict[str, Any]:
        if not isinstance(record, dict) or record.get("format") != self.name:
            raise InputError(source, f"not a {self.name} file.")
        found = record.get("version")
        if type(found) is not int or found < 1:
            raise InputError(source, f"its version must be a whole number from 1, not {found!r}.")
        if found > self.version:
            problem = f"its format version is {found}, and this release reads up to {self.version}."
            raise InputError(source, f"{problem} Upgrade spacy-headsup.")
        return record

    @contextmanager
    def expecting_fields(self, source: PathLike) -> Iterator[None]:
        """Report a missing or ill-typed field as damage to the file that it came from."""
        try:
            yield
        except InputError:
            raise
        except (*_DAMAGE, safetensors.SafetensorError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:300]
            problem = f"not a {self.name} file, or a damaged one ({' '.join(cause.split())})."
            raise InputError(source, f"{problem} {DAMAGE_ADVICE}") from error


@cache
def _validator(kind: Any) -> Any:
    import pydantic

    # A dataclass takes no config of its own, but inherits one from what holds it.
    config = pydantic.ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")
    return pydantic.TypeAdapter(tuple[kind], config=config)


def built(kind: type[T], value: object) -> T:
    """Make a value that was read from JSON into this type, or raise ValueError."""
    import pydantic

    try:
        return _validator(cast(Any, kind)).validate_json(json.dumps([value]))[0]
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:])) or "a field"
        raise ValueError(f"{place} is {str(first['input'])[:40]}: {first['msg']}") from error


def typed(kind: Any, value: T) -> T:
    """Return the value as it is, if it can be made into this type."""
    built(kind, value)
    return value


def check_files(
    folder: Path, readers: Mapping[str, Callable[[Path], object]] | None = None
) -> None:
    """Name the damaged file in a folder that another library could not load, if one is found."""
    known = {
        "*.json": lambda file: json.loads(file.read_bytes()),
        "*.safetensors": lambda file: safetensors.safe_open(file, "np"),
        **(readers or {}),
    }
    for file in list_files(folder) if folder.is_dir() else ():
        for read in (read for pattern, read in known.items() if file.match(pattern)):
            try:
                read(file)
            except Exception as error:
                cause = " ".join(str(error).split())[:200] or type(error).__name__
                problem = f"the file is damaged or cut short ({cause}). {DAMAGE_ADVICE}"
                raise InputError(file, problem) from error


def pack_folder(save: Callable[[Path], None], form: Format) -> bytes:
    """Return the files that `save` writes into a folder, as one string of bytes."""
    with tempfile.TemporaryDirectory() as temporary:
        save(folder := Path(temporary))
        files = {f.relative_to(folder).as_posix(): f.read_bytes() for f in list_files(folder)}
    return srsly.msgpack_dumps(form.record({"files": files}))


@contextmanager
def unpacked_folder(data: bytes, form: Format) -> Iterator[Path]:
    """Yield a temporary folder that holds what `pack_folder` returned."""
    source = "The saved bytes"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve()
        with form.expecting_fields(source):
            for name, content in form.checked(source, srsly.msgpack_loads(data))["files"].items():
                if not (file := folder / name).resolve().is_relative_to(folder):
                    raise InputError(source, f"{name!r} lies outside their folder.")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        yield folder
