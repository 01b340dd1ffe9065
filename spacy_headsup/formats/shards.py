"""A folder of numbered shards, with the notes by which a killed run goes on."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.records import Reject
from ..errors import ConfigError, HeadsupWarning
from ..io.access import Access, make_folder
from ..io.formats import Format, typed
from ..io.locks import claimed
from ..io.outputs import is_forced, listed, remove_output, write_output
from ..io.reading import NOTES
from ..io.receipts import JOB_NOTES, drop_receipt, has_receipt, is_as_written
from ..io.writing import replacing

JOB, NOTE = Format("headsup-job", version=3), Format("headsup-shard")
NUMBERED = "[0-9]" * 6 + "*"
_OTHER_INPUT = "holds shards of other input."


class ShardId(NamedTuple):
    number: int
    # Of the shard's input.
    digest: str


class ShardFolder:
    """Each shard has a note of its input and its rejects, which is written just before it."""

    def __init__(self, path: Path, suffix: str) -> None:
        self.path, self.suffix, self._notes = path, suffix, path / JOB_NOTES

    @contextmanager
    def claimed(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Keep other runs out, and refuse a folder that was filled with other settings."""
        with claimed(self.path):
            shards = self.files()
            if strangers := sorted(set(self.path.glob(f"[!.]*{self.suffix}")) - set(shards)):
                problem = f"holds files that are not from this job: {listed(strangers)}."
                raise ConfigError(f"{self.path} {problem} Give a new or empty folder as --output.")
            self._settings, self._access = settings, Access.of(shards[0]) if shards else None
            self._mismatch = self._other_settings() if shards else ""
            if self._mismatch:
                self._check_forced(self._mismatch, 0)
            yield

    def _other_settings(self) -> str:
        """Say why a run with its settings cannot go on from the folder's shards, if it cannot."""
        places = (folder / "job.json" for folder in (self._notes, self.path / NOTES))
        if (file := next(filter(os.path.exists, places), None)) is None:
            return "holds files that are not from this job."
        with JOB.expecting_fields(file):
            job = JOB.read(file)
            earlier, settings = typed(dict[str, Any], job["settings"]), self._settings
        if job["version"] < JOB.version:
            return "holds shards that an earlier release began, so the run must start again."
        changes = "; ".join(
            f"{name} was {earlier.get(name)!r} and is now {settings.get(name)!r}"
            for name in {**settings, **earlier}
            if earlier.get(name) != settings.get(name)
        )
        return changes and f"holds shards made with other settings: {changes}."

    def files(self, first: int = 0) -> list[Path]:
        """Return those of this format, and any of another that we wrote."""
        numbered = (file for file in self.path.glob(NUMBERED) if file.stem.isdecimal())
        later = (file for file in numbered if int(file.stem) >= first)
        return sorted(file for file in later if file.suffix == self.suffix or has_receipt(file))

    def _check_forced(self, problem: str, first: int) -> None:
        if not is_forced():
            shards = self.files(first)
            advice = f"Give another --output, or --force, which may replace {listed(shards)}."
            if yours := ", ".join(file.name for file in shards if not is_as_written(file)):
                advice += f" These count as yours, and go only if a shard takes the name: {yours}."
            raise ConfigError(f"{self.path} {problem} {advice}")

    def _give_up(self, shards: list[Path]) -> None:
        """Remove those that are as we wrote them. The others are the user's from now on."""
        for shard in shards:
            (remove_output if is_as_written(shard) else drop_receipt)(shard)
            self._note(shard).unlink(missing_ok=True)

    def _shard(self, number: int) -> Path:
        return self.path / f"{number:06}{self.suffix}"

    def _note(self, shard: Path) -> Path:
        return self._notes / f"{shard.stem}.json"

    def _noted(self, shard: Path) -> tuple[str | None, list[Any]]:
        """Return the checksum of the shard's input, and its rejects."""
        if not (file := self._note(shard)).exists():
            return None, []
        with NOTE.expecting_fields(file):
            note = NOTE.read(file)
            return typed(str, note["input"]), typed(list[Reject], note["rejects"])

    def finished(self, shard: ShardId) -> list[Reject] | None:
        """Return the shard's rejects if an earlier run finished it, and None if it is to do."""
        if shard.number == 0:  # Only now is the input known to hold something.
            self._give_up(self.files() if self._mismatch else [])
            make_folder(self._notes, Access.of(self.path))
            with replacing(self._notes / "job.json", like=self._access) as job:
                job.write(JOB.text({"settings": self._settings}).encode())
        if not (file := self._shard(shard.number)).exists():
            return None
        digest, rejects = self._noted(file)
        if digest != shard.digest:
            self._check_forced(_OTHER_INPUT, shard.number)
            return None
        if has_receipt(file) and not is_as_written(file):
            if is_forced():
                return None
            message = f"{file} has changed since it was written. It is kept: --force replaces it."
            warnings.warn(message, HeadsupWarning, stacklevel=2)
        return [Reject(*reject) for reject in rejects]

    def check_end(self, shards: int) -> None:
        """Refuse an input that ends before the shards that are there do."""
        if (beyond := self.files(shards)) and not shards:
            raise ConfigError(f"The input has no text, so the shards in {self.path} are kept.")
        if noted := [file for file in beyond if self._note(file).exists()]:
            self._check_forced(_OTHER_INPUT, shards)
            self._give_up(noted)
        if kept := [file for file in beyond if file.exists()]:
            message = f"{self.path} also holds files that are not from this job: {listed(kept)}."
            warnings.warn(message, HeadsupWarning, stacklevel=2)

    def write(self, shard: ShardId, data: bytes, rejects: list[Reject]) -> None:
        access = Access.of(file := self._shard(shard.number)) or self._access
        remove_output(file)  # The new note must never stand beside the old shard.
        with replacing(self._note(file), like=access) as note:
            note.write(NOTE.text({"input": shard.digest, "rejects": rejects}).encode())
        write_output(file, data, access)
