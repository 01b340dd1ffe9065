"""The notes by which a killed run goes on: its settings, and what went into each of its files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..io.access import Access, make_folder
from ..io.formats import Format, typed
from ..io.reading import NOTES
from ..io.receipts import JOB_NOTES
from ..io.writing import replacing

JOB, NOTE = Format("headsup-job", version=3), Format("headsup-shard")


class JobNotes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / JOB_NOTES
        self._job, self._earlier_job = self._folder / "job.json", folder / NOTES / "job.json"

    def mismatch(self, settings: Mapping[str, Any]) -> str:
        """Say why a run with these settings cannot go on from the folder's shards, if it cannot."""
        if (file := next(filter(os.path.exists, (self._job, self._earlier_job)), None)) is None:
            return "holds files that are not from this job."
        with JOB.expecting_fields(file):
            job = JOB.read(file)
            earlier = typed(dict[str, Any], job["settings"])
        if job["version"] < JOB.version:
            return "holds shards that an earlier release began, so the run must start again."
        changes = "; ".join(
            f"{name} was {earlier.get(name)!r} and is now {settings.get(name)!r}"
            for name in {**settings, **earlier}
            if earlier.get(name) != settings.get(name)
        )
        return changes and f"holds shards made with other settings: {changes}."

    def begin(self, settings: Mapping[str, Any], like: Access | None) -> None:
        make_folder(self._folder, Access.of(self._folder.parent))
        with replacing(self._job, like=like) as job:
            job.write(JOB.text({"settings": settings}).encode())

    def note_of(self, shard: Path) -> Path:
        return self._folder / f"{shard.stem}.json"

    def read(self, shard: Path, kind_of_rejects: Any) -> tuple[str | None, list[Any]]:
        """Return the checksum of the shard's input, and its rejects."""
        if not (file := self.note_of(shard)).exists():
            return None, []
        with NOTE.expecting_fields(file):
            note = NOTE.read(file)
            return typed(str, note["input"]), typed(kind_of_rejects, note["rejects"])

    def write(self, shard: Path, digest: str, rejects: list[Any], like: Access | None) -> None:
        with replacing(self.note_of(shard), like=like) as note:
            note.write(NOTE.text({"input": digest, "rejects": rejects}).encode())
