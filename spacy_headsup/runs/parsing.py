"""One run of `headsup parse`: from records to a stream, a file or a folder of shards."""

import gzip
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..corpus.batches import Batch, Parsed, cut_into_batches, cut_into_shards
from ..corpus.records import Item, Reject
from ..corpus.rejects import RejectLog
from ..corpus.shards import ShardFolder
from ..errors import HeadsupError
from ..io.files import replacing
from ..progress import progress_bar
from .outputs import OutputFormat


@contextmanager
def writing_to(output: str | Path, advice: str = "") -> Iterator[None]:
    """Name the output, not a temporary file, when the disk is full or a folder is closed to us."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"Cannot write to {output} ({error.strerror or error}). {advice}"
        raise HeadsupError(message.strip()) from error


@dataclass
class Run:
    items: Iterable[Item]
    parse: Callable[[Iterable[Batch]], Iterator[Parsed]]
    format: OutputFormat
    rejects: RejectLog
    records: int = 0
    sentences: int = 0
    kept_shards: int = 0

    def to_stream(self) -> None:
        for data in self._whole_output():
            sys.stdout.write(data.decode())
            sys.stdout.flush()

    def to_file(self, path: Path) -> None:
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        with replacing(path) as temporary, opener(temporary, "wb") as file:
            for data in self._whole_output():
                file.write(data)

    def to_shards(self, path: Path, settings: Mapping[str, Any]) -> None:
        folder = ShardFolder(path, self.format.suffix)
        with folder.claimed(settings):
            dumps: list[bytes] = []
            rejects: list[Reject] = []
            for parsed in self._parsed(self._unfinished(folder)):
                dumps.append(parsed.data)
                rejects += parsed.rejects
                if parsed.completes:
                    folder.write(parsed.completes, b"".join(self.format.joined(dumps)), rejects)
                    dumps, rejects = [], []

    def _unfinished(self, folder: ShardFolder) -> Iterator[Batch]:
        shards = 0
        for shard, items in cut_into_shards(self.items):
            shards += 1
            if (rejects := folder.finished(shard)) is None:
                yield from cut_into_batches(shard, items)
            else:
                self.kept_shards += 1
                self.rejects.add(rejects)
        folder.check_end(shards)

    def _whole_output(self) -> Iterator[bytes]:
        batches = (b for shard in cut_into_shards(self.items) for b in cut_into_batches(*shard))
        return self.format.joined(parsed.data for parsed in self._parsed(batches))

    def _parsed(self, batches: Iterable[Batch]) -> Iterator[Parsed]:
        with progress_bar(description="Parsing") as bar:
            for parsed in self.parse(batches):
                self.records += parsed.records
                self.sentences += parsed.sentences
                self.rejects.add(parsed.rejects)
                yield parsed
                bar.set_postfix_str(f"{self.records:,} records", refresh=False)
                bar.update(parsed.sentences)

    def summary(self, output: str) -> str:
        kept = f" Shards kept from an earlier run: {self.kept_shards:,}." * bool(self.kept_shards)
        return f"Wrote {self.sentences:,} trees of {self.records:,} records to {output}.{kept}"
