"""A folder of numbered shards that a killed run can go on with."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import ConfigError, HeadsupWarning
from ..io.formats import Format, typed
from ..io.locks import claimed
from ..io.outputs import has_changed, has_receipt, is_forced, remove_output, write_output
from ..io.reading import NOTES
from .batches import ShardId
from .records import Reject
from .rejects import REJECTS_NAME

JOB, NOTE = Format("headsup-job", version=2), Format("headsup-shard")

_ADVICE = "Give another --output, or replace those shards with --force."


class ShardFolder:
    """Each shard has a note of its input and its rejects, which is written just before it."""

    def __init__(self, path: Path, suffix: str) -> None:
        self.path, self.suffix = path, suffix
        self._job = path / NOTES / "job.json"

    @contextmanager
    def claimed(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Keep other runs out, and refuse a folder that was filled with other settings."""
        with claimed(self.path):
            shards = self._shards()
            if strangers := sorted(set(self.path.glob(f"[!.]*{self.suffix}")) - set(shards)):
                raise ConfigError(
                    f"{self.path} holds {strangers[0].name}, which is not from this job. "
                    "Give a new or empty folder as --output."
                )
            if problem := shards and self._mismatch(settings, shards[0]):
                self._give_up(shards, problem)
            if not self._shards():
                JOB.write(self._job, {"settings": settings})
            for name in (f".??????*{self.suffix}", f".{REJECTS_NAME}", f"{NOTES}/.*"):
                for half_written in self.path.glob(f"{name}.????????.tmp"):
                    half_written.unlink()
            yield

    def _shards(self) -> list[Path]:
        """Return those of this format, and any of another that we wrote."""
        numbered = (own for own in self.path.glob("[0-9]" * 6 + "*") if own.stem.isdecimal())
        return sorted(own for own in numbered if own.suffix == self.suffix or has_receipt(own))

    def _mismatch(self, settings: Mapping[str, Any], first: Path) -> str:
        if not self._job.exists():
            return f"holds {first.name}, which is not from this job."
        with JOB.expecting_fields(self._job):
            job = JOB.read(self._job)
            earlier = typed(dict[str, Any], job["settings"])
        if job["version"] < JOB.version:
            return "holds shards that an earlier release began, so the run must start again."
        changes = "; ".join(
            f"{name} was {earlier.get(name)!r} and is now {settings.get(name)!r}"
            for name in {**settings, **earlier}
            if earlier.get(name) != settings.get(name)
        )
        return changes and f"holds shards made with other settings: {changes}."

    def _give_up(self, shards: list[Path], problem: str) -> None:
        if not is_forced():
            raise ConfigError(f"{self.path} {problem} {_ADVICE}")
        for shard in shards:
            remove_output(shard)

    def _give_up_other_input(self, shards: list[Path]) -> None:
        self._give_up(shards, f"holds shards of other input, from {shards[0].name} on.")

    def _shard(self, number: int) -> Path:
        return self.path / f"{number:06}{self.suffix}"

    def _note(self, number: int) -> Path:
        return self.path / NOTES / f"{number:06}.json"

    def finished(self, shard: ShardId) -> list[Reject] | None:
        """Return the shard's rejects if an earlier run finished it, and None if it is to do."""
        file, note_file = self._shard(shard.number), self._note(shard.number)
        if not file.exists():
            return None
        digest, rejects = None, []
        if note_file.exists():
            with NOTE.expecting_fields(note_file):
                note = NOTE.read(note_file)
                digest, rejects = typed(str, note["input"]), typed(list[Reject], note["rejects"])
        if digest != shard.digest:
            self._give_up_other_input([file])
            return None
        if has_changed(file):
            if is_forced():
                return None
            message = f"{file} has changed since it was written. It is kept: --force replaces it."
            warnings.warn(message, HeadsupWarning, stacklevel=2)
        return [Reject(*reject) for reject in rejects]

    def check_end(self, shards: int) -> None:
        """Refuse an input that ends before the shards that are there do."""
        if beyond := [file for file in self._shards() if int(file.stem) >= shards]:
            self._give_up_other_input(beyond)

    def write(self, shard: ShardId, data: bytes, rejects: list[Reject]) -> None:
        NOTE.write(self._note(shard.number), {"input": shard.digest, "rejects": rejects})
        write_output(self._shard(shard.number), data)
