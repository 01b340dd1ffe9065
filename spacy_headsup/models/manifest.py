"""A folder's list of its files, each with its checksum. The package and a saved parser have one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..io.formats import Format, typed


@dataclass(frozen=True)
class Manifest:
    name: str
    format: Format

    def read(self, folder: Path) -> tuple[dict[str, Any], dict[str, str] | None]:
        """Return the record, and the checksums if its version has them."""
        with self.format.expecting_fields(file := folder / self.name):
            record = self.format.read(file)
            is_listed = record["version"] == self.format.version
            return record, typed(dict[str, str], record["sha256"]) if is_listed else None

    def write(self, folder: Path, checksums: Mapping[str, str], **more: object) -> None:
        self.format.write(folder / self.name, {**more, "sha256": dict(sorted(checksums.items()))})
