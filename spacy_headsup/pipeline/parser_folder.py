"""A saved parser: a folder with its parts and, unless another component has it, its encoder."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import spacy

from ..encoders.encoder import Encoder
from ..encoders.soundness import check_sound_files
from ..errors import InputError
from ..io.checksums import DAMAGE_ADVICE, check_whole, checksum, checksums_of
from ..io.formats import Format, pack_folder, typed
from ..io.outputs import check_replaceable, updating_folder
from ..parsing.learned import Learned
from ..parsing.methods import PARTS
from ..parsing.parser import Parser
from .settings import Settings

FORMAT = Format("headsup-parser", version=2)
RECORD, ENCODER = "parser.json", "encoder"
_ENCODER_FILES = "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"
# What a save removes if it does not write it again.
OWN_FILES = *(part.FILE for part in PARTS), *(f"{ENCODER}/{name}" for name in _ENCODER_FILES)
_PART_WEIGHTS = {part.FILE for part in PARTS if part.FILE.endswith(".safetensors")}


def check_folder(folder: Path, read: Mapping[Path, str]) -> None:
    """Refuse a folder in which saving would replace files that are not ours."""
    for file in (folder / name for name in (RECORD, *OWN_FILES)):
        check_replaceable(file, read.get(file.resolve()))


def save_parser(
    folder: Path, learned: Learned, encoder: Encoder | None, read: Mapping[Path, str]
) -> None:
    """`read` has the checksums of the files that the parser was loaded from."""
    check_folder(folder, read)
    with updating_folder(folder, OWN_FILES, read) as new:
        learned.save(new)
        if encoder is not None:
            encoder.save(new / ENCODER)
        record = {"encoder": encoder and encoder.name, "sha256": checksums_of(new)}
        FORMAT.write(new / RECORD, record)


def digest_of(learned: Learned) -> str:
    """Shards know their parser by this, so it stays the digest of a folder of version 1."""
    form = replace(FORMAT, version=1)

    def save(folder: Path) -> None:
        learned.save(folder)
        form.write(folder / RECORD, {"encoder": None})

    return hashlib.sha256(pack_folder(save, form)).hexdigest()[:16]


@dataclass(frozen=True)
class SavedParser:
    """A folder whose files have been found whole."""

    folder: Path
    encoder_name: str | None
    checksums: dict[Path, str]
    # Version 1 did not list its files.
    lists_its_files: bool

    @classmethod
    def open(cls, folder: Path, with_encoder: bool) -> "SavedParser":
        with FORMAT.expecting_fields(file := folder / RECORD):
            record = FORMAT.read(file)
            name, is_listed = typed(str | None, record["encoder"]), record["version"] > 1
            listed = typed(dict[str, str], record["sha256"]) if is_listed else {}
            if not name and (folder / ENCODER / "model.safetensors").exists():
                raise ValueError("it names no encoder, and one lies beside it")
        wanted = [own for own in listed or OWN_FILES if with_encoder or "/" not in own]
        if is_listed:
            check_whole(folder, {own: listed[own] for own in wanted if own in listed})
            for part in (p for p in PARTS if p.FILE not in listed and (folder / p.FILE).exists()):
                problem = f"the parser was not saved with this file, as {RECORD} shows. Remove it."
                raise InputError(folder / part.FILE, problem)
        else:
            present = [own for own in wanted if (folder / own).is_file()]
            check_sound_files(folder / own for own in present if own in _PART_WEIGHTS)
            listed = {own: checksum(folder / own) for own in present}
        checksums = {(folder / own).resolve(): digest for own, digest in listed.items()}
        return cls(folder, name, checksums | {file.resolve(): checksum(file)}, is_listed)

    def check_nothing_stands_in(self, parser: Parser, settings: Settings) -> None:
        """Version 1 held a copy of each shipped part that it used, so a lacking one was lost."""
        if self.lists_its_files or not (config := self.folder.parent / "config.cfg").is_file():
            return
        saved = spacy.util.load_config(config).get("components", {}).get(self.folder.name)
        choices = {"method": settings.method, "labels": settings.labels, "k": settings.k}
        if not saved or any(saved.get(key, False) != own for key, own in choices.items()):
            return
        for part in replace(parser, learned=Learned(*parser.learned)).method.learned:
            if parser.learned.get(type(part)) is None:
                raise InputError(self.folder / part.FILE, f"the file is missing. {DAMAGE_ADVICE}")
