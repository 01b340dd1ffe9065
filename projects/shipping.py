"""Saving what a recipe has made, with the record of where it came from.

A recipe makes its `Origin` before any work, and hands it to `ship` with the finished part.
"""

import hashlib
import json
import subprocess
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from projects.data.files import files_in
from spacy_headsup.errors import ConfigError
from spacy_headsup.io.checksums import check_whole, checksum
from spacy_headsup.io.writing import check_writable, write_file
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.files import Stored
from spacy_headsup.models.networks import Weights
from spacy_headsup.models.shipped import MANIFEST, SHIPPED, shipped_checksums

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True, kw_only=True)
class Origin:
    script: str
    # None if the work tree had changes, which is allowed only for a file outside the package.
    commit: str | None
    # A checksum for each pattern of the files that were read.
    data: dict[str, str]
    # The checksum of each shipped file that taught it.
    teacher: dict[str, str]

    @classmethod
    def of(
        cls,
        script: str,
        output: Path,
        data: Path,
        reads: Iterable[str],
        teachers: Iterable[str] = (),
    ) -> Self:
        """Refuse at once what `ship` would refuse after hours, and data that is missing.

        `script` is the recipe's `__file__`. `reads` are patterns of files in the folder `data`, and
        `teachers` are names in the package's checksums.json.
        """
        _check_may_write(output)
        teacher = {name: shipped_checksums()[name] for name in teachers}
        check_whole(SHIPPED, teacher, "Restore it with git, or run its recipe.")
        return cls(
            script=Path(script).resolve().relative_to(ROOT).as_posix(),
            commit=None if _changes() else _git("rev-parse", "HEAD").stdout.strip(),
            data={pattern: data_checksum(data, pattern) for pattern in reads},
            teacher=teacher,
        )


def ship(part: Stored, file: Path, origin: Origin) -> None:
    """Save a part with its origin added to its `made_from`. One in the package is listed there."""
    _check_may_write(file)
    write_file(file, _with_origin(part, asdict(origin)).to_bytes())
    if _is_in_package(file):
        name = file.resolve().relative_to(SHIPPED.resolve()).as_posix()
        MANIFEST.write(SHIPPED, shipped_checksums() | {name: checksum(file)})


def data_checksum(data: Path, pattern: str) -> str:
    """Return what `sha256sum PATTERN | sha256sum` prints in the folder, in the C locale."""
    names = sorted(file.relative_to(data).as_posix() for file in files_in(data, pattern))
    listing = "".join(f"{checksum(data / name)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()


def _with_origin(part: Any, origin: dict[str, Any]) -> Stored:
    if isinstance(part, Weights):
        return part.redesigned(made_from=part.design.made_from | origin)
    if isinstance(part, Cues):  # Their format holds text here.
        return replace(part, made_from=json.dumps({"text": part.made_from} | origin))
    return replace(part, made_from=part.made_from | origin)


def _is_in_package(file: Path) -> bool:
    return file.resolve().is_relative_to(SHIPPED.resolve())


def _check_may_write(file: Path) -> None:
    check_writable(file)
    if _is_in_package(file) and (changes := _changes()):
        raise ConfigError(
            f"A shipped file names the commit that made it, but git says:\n{changes}\n"
            "Commit the changes in a clone, or write to a file outside the package."
        )


def _changes() -> str:
    """Recipes write into the package's data, one after another, so changes there do not count."""
    others = ".", ":(exclude)spacy_headsup/data"
    status = _git("status", "--porcelain", "--untracked-files=normal", "--", *others)
    return (status.stderr if status.returncode else status.stdout).rstrip()


def _git(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
