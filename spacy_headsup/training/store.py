"""The one store: what is costly to make of a sentence, on disk and read a row at a time.

A shard is a line of JSON that lists its rows, and then each row in MessagePack.
"""

import hashlib
import json
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..errors import InputError
from ..io.formats import Format
from ..io.writing import write_file
from ..progress import progress_bar
from ..trees import Sentence

_FORMAT = Format("headsup-store")
SHARD_SENTENCES = 500
_decode_array = srsly.msgpack_decoders.get("numpy")

# For some sentences, yield any number of rows, each with its sentence's index.
Make = Callable[[Sequence[Sentence]], Iterable[tuple[int, dict[str, Any]]]]


class Row(NamedTuple):
    shard: Path
    offset: int
    size: int
    checksum: int

    def read(self) -> dict[str, Any]:
        with self.shard.open("rb") as file:
            file.seek(self.offset)
            data = file.read(self.size)
        if zlib.crc32(data) != self.checksum:
            raise InputError(self.shard, "the file is damaged. Delete it, and it is made again.")
        # Without this hook, srsly searches the installed packages for decoders at every row.
        return srsly.msgpack.unpackb(data, raw=False, object_pairs_hook=_decoded)


def _decoded(pairs: Iterable[tuple[Any, Any]]) -> Any:
    return _decode_array(dict(pairs))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


class Store:
    def __init__(self, folder: Path, *made_by: object) -> None:
        """`made_by` is all that decides a row but its sentence."""
        self._folder = folder / "store" / _digest(made_by)
        self._rows: dict[str, list[Row]] = {}
        for shard in sorted(self._folder.glob("*.rows")):
            self._list(shard)

    def rows(
        self, sentences: Sequence[Sentence], make: Make, progress: str = ""
    ) -> list[list[Row]]:
        """Return each sentence's rows. Those that are in the folder are not made again."""
        keys = [_digest([sentence.tokens, sentence.spaces]) for sentence in sentences]
        wanted = dict(zip(keys, sentences, strict=True))
        todo = sorted(
            (key for key in wanted if key not in self._rows), key=lambda k: len(wanted[k])
        )
        with progress_bar(description=progress, total=len(todo), show=bool(progress)) as bar:
            for first in range(0, len(todo), SHARD_SENTENCES):
                shard = todo[first : first + SHARD_SENTENCES]
                self._write(shard, make([wanted[key] for key in shard]))
                bar.update(len(shard))
        return [self._rows[key] for key in keys]

    def _write(self, keys: Sequence[str], made: Iterable[tuple[int, dict[str, Any]]]) -> None:
        packer = srsly.msgpack.Packer(use_bin_type=True)  # It is slow to make, so rows share one.
        rows = [(index, packer.pack(row)) for index, row in made]
        listed = [(index, len(data), zlib.crc32(data)) for index, data in rows]
        header = json.dumps(_FORMAT.record({"sentences": keys, "rows": listed})).encode()
        shard = self._folder / f"{_digest(keys)}.rows"
        write_file(shard, b"".join([header, b"\n", *(data for _, data in rows)]))
        self._list(shard)

    def _list(self, shard: Path) -> None:
        with _FORMAT.expecting_fields(shard), shard.open("rb") as file:
            header, offset = _FORMAT.checked(shard, json.loads(file.readline())), file.tell()
            rows: list[list[Row]] = [[] for _ in header["sentences"]]
            for index, size, crc in header["rows"]:
                rows[index].append(Row(shard=shard, offset=offset, size=size, checksum=crc))
                offset += size
            self._rows.update(zip(header["sentences"], rows, strict=True))


@contextmanager
def working_folder(kept: Path | None) -> Iterator[Path]:
    """Yield this folder, or else a temporary one."""
    with tempfile.TemporaryDirectory(prefix="headsup-") as temporary:
        yield kept or Path(temporary)
