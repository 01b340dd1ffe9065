"""A folder of numbered shards that a killed run can go on with."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import ConfigError
from ..io.formats import Format
from ..io.writing import write_file
from .batches import ShardId
from .records import Reject

JOB, NOTE = Format("headsup-job"), Format("headsup-shard")
REJECTS_NAME = "rejects.tsv"

_STATE = ".headsup"
_ADVICE = "Give another --output, or delete that folder."


class ShardFolder:
    """Each shard has a note of its input and its rejects, which is written just before it."""

    def __init__(self, path: Path, suffix: str) -> None:
        self.path, self.suffix = path, suffix
        self._state = path / _STATE
        self._job, self._last_kept = self._state / "job.json", -1

    @contextmanager
    def claimed(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Keep other runs out, and refuse a folder that was filled with other settings."""
        job = self._job
        self.path.mkdir(parents=True, exist_ok=True)
        visible = [file for file in self.path.iterdir() if not file.name.startswith(".")]
        shards = {file for file in visible if file.stem.isdecimal() and len(file.stem) >= 6}
        lookalikes = {file for file in visible if file.suffix == self.suffix}
        if foreign := sorted(lookalikes - shards if job.exists() else lookalikes | shards):
            raise ConfigError(
                f"{self.path} holds {foreign[0].name}, which is not from this job. "
                "Give a new or empty folder as --output."
            )
        self._state.mkdir(exist_ok=True)
        try:
            lock = FileLock(self._state / "lock").acquire(blocking=False)
        except Timeout:
            raise ConfigError(f"Another run is writing to {self.path}. Wait for it.") from None
        with lock:
            if shards:
                self._check_settings(settings)
            else:
                JOB.write(job, {"settings": settings})
            self._last_kept = max((int(file.stem) for file in shards), default=-1)
            for name in (f".??????*{self.suffix}", f".{REJECTS_NAME}", f"{_STATE}/.*"):
                for half_written in self.path.glob(f"{name}.????????.tmp"):
                    half_written.unlink()
            yield

    def earlier_settings(self) -> dict[str, Any]:
        is_begun = self._job.exists() and any(self.path.glob("[0-9]" * 6 + "*"))
        with JOB.expecting_fields(self._job):
            return dict(JOB.read(self._job)["settings"]) if is_begun else {}

    def _check_settings(self, settings: Mapping[str, Any]) -> None:
        earlier = self.earlier_settings()
        changes = [
            f"{name} was {earlier.get(name)!r} and is now {value!r}"
            for name, value in settings.items()
            if earlier.get(name) != value
        ]
        if changes:
            problem = f"holds shards made with other settings: {'; '.join(changes)}."
            raise ConfigError(f"{self.path} {problem} {_ADVICE}")

    def _shard(self, number: int) -> Path:
        return self.path / f"{number:06}{self.suffix}"

    def _note(self, number: int) -> Path:
        return self._state / f"{number:06}.json"

    def _other_input(self, number: int) -> ConfigError:
        name = self._shard(number).name
        return ConfigError(f"{self.path} holds shards of other input, from {name} on. {_ADVICE}")

    def finished(self, shard: ShardId) -> list[Reject] | None:
        """Return the shard's rejects if an earlier run finished it, and None if it is to do."""
        if shard.number > self._last_kept:
            return None
        note = NOTE.read(self._note(shard.number))
        with NOTE.expecting_fields(self._note(shard.number)):
            digest, rejects = note["input"], [Reject(*reject) for reject in note["rejects"]]
        if digest != shard.digest:
            raise self._other_input(shard.number)
        return rejects if self._shard(shard.number).exists() else None

    def check_end(self, shards: int) -> None:
        """Refuse an input that ends before the shards that are there do."""
        if self._last_kept >= shards:
            raise self._other_input(shards)

    def write(self, shard: ShardId, data: bytes, rejects: list[Reject]) -> None:
        NOTE.write(self._note(shard.number), {"input": shard.digest, "rejects": rejects})
        write_file(self._shard(shard.number), data)
