"""Stored formats. Each names itself and its version."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import srsly

from ..errors import InputError
from .reading import PathLike, list_files, read_lines
from .writing import FileKind

_DAMAGE = KeyError, IndexError, TypeError, ValueError, AttributeError, RuntimeError


@dataclass(frozen=True)
class Format:
    name: str
    version: int = 1

    @property
    def json_file(self) -> FileKind:
        signature = rb'\A\{\s*"format": "%b"' % self.name.encode()
        return FileKind(f"a {self.name} file", ".json", signature)

    def record(self, content: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": self.name, "version": self.version, **content}

    def write(self, path: PathLike, content: Mapping[str, Any]) -> None:
        text = json.dumps(self.record(content), ensure_ascii=False, indent=1)
        self.json_file.write(path, text + "\n")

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
            problem = f"not a {self.name} file, or a damaged one ({error!r})."
            raise InputError(source, problem) from error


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
                problem = f"the file is damaged or cut short ({cause}). Get or save it again."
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
