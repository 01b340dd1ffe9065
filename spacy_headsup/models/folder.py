"""A saved parser: a folder with its parts and, unless another component has it, its encoder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..errors import InputError
from ..io.checksums import check_whole, checksum, checksums_of
from ..io.formats import Format, typed
from ..io.outputs import check_all_replaceable, updating_folder
from ..io.writing import write_file
from .learned import PARTS, Learned
from .manifest import Manifest

MANIFEST = Manifest("parser.json", Format("headsup-parser", version=2))
ENCODER = "encoder"
_ENCODER_FILES = "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"


class SavableEncoder(Protocol):
    name: str

    def save(self, folder: Path) -> None: ...


def parser_files() -> list[str]:
    """Return what a save removes if it does not write it again."""
    return [*(part.FILE for part in PARTS), *(f"{ENCODER}/{name}" for name in _ENCODER_FILES)]


def check_parser_folder(folder: Path, read: Mapping[Path, str]) -> None:
    """Refuse a folder in which saving would replace files that are not ours."""
    check_all_replaceable((folder / name for name in (MANIFEST.name, *parser_files())), read)


def save_parser(
    folder: Path, learned: Learned, encoder: SavableEncoder | None, read: Mapping[Path, str]
) -> None:
    """`read` has the checksums of the files that the parser was loaded from."""
    check_parser_folder(folder, read)
    with updating_folder(folder, parser_files(), read) as new:
        for part in learned:
            write_file(new / part.FILE, part.to_bytes())
        if encoder is not None:
            encoder.save(new / ENCODER)
        MANIFEST.write(new, checksums_of(new), encoder=encoder and encoder.name)


@dataclass(frozen=True)
class SavedParser:
    """A folder whose files have been found whole."""

    learned: Learned
    encoder_name: str | None
    checksums: dict[Path, str]
    # Version 1 did not list its files.
    lists_its_files: bool

    @classmethod
    def open(cls, folder: Path, with_encoder: bool) -> "SavedParser":
        record, listed = MANIFEST.read(folder)
        with MANIFEST.format.expecting_fields(file := folder / MANIFEST.name):
            name = typed(str | None, record["encoder"])
            if not name and (folder / ENCODER / "model.safetensors").exists():
                raise ValueError("it names no encoder, and one lies beside it")
        wanted = [entry for entry in listed or parser_files() if with_encoder or "/" not in entry]
        if listed is None:
            digests = {
                entry: checksum(folder / entry) for entry in wanted if (folder / entry).is_file()
            }
        else:
            check_whole(folder, {entry: listed[entry] for entry in wanted if entry in listed})
            for part in (p for p in PARTS if p.FILE not in listed and (folder / p.FILE).exists()):
                problem = f"the parser was not saved with this file, as {file.name} shows."
                raise InputError(folder / part.FILE, f"{problem} Remove it.")
            digests = listed
        checksums = {(folder / entry).resolve(): digest for entry, digest in digests.items()}
        checksums[file.resolve()] = checksum(file)
        return cls(
            learned=Learned.load(folder),
            encoder_name=name,
            checksums=checksums,
            lists_its_files=listed is not None,
        )
