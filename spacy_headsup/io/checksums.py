"""Checksums, by which a file shows that it is as it was written."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError
from .reading import PathLike, list_files

DAMAGE_ADVICE = "Get or save it again."


def checksum(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums_of(folder: Path) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): checksum(file) for file in list_files(folder)}


def check_whole(folder: Path, checksums: Mapping[str, str], advice: str = DAMAGE_ADVICE) -> None:
    """Name the first of these files that is missing or differs."""
    for name, digest in checksums.items():
        if not (file := folder / name).is_file():
            raise InputError(file, f"the file is missing. {advice}")
        if checksum(file) != digest:
            problem = "the file is damaged or was changed: its checksum differs."
            raise InputError(file, f"{problem} {advice}")
