"""The one way to store a model: a versioned record, and for a network, weights and a checksum.

A record alone is JSON. With weights, the file is safetensors, and the record is in its metadata.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import safetensors
import safetensors.numpy

from ..io.formats import Format
from ..io.outputs import forcing, write_output
from ..io.reading import PathLike
from .migrations import earlier_record, migrate
from .soundness import check_sound

Arrays = dict[str, np.ndarray]

# numpy has no floats of 8 bits, so they are held as bytes. See `as_floats`.
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I64": "<i8", "U8": "u1", "F8_E4M3": "u1"}


class Contents(NamedTuple):
    record: dict[str, Any]
    arrays: Arrays


def packed(form: Format, contents: Contents) -> bytes:
    record, arrays = form.record(contents.record), contents.arrays
    metadata = {"headsup": json.dumps(record | {"sha256": _checksum(record, arrays)})}
    in_rows = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(in_rows, metadata)


def metadata_of(data: bytes) -> dict[str, str]:
    """The library reads it from files only. A header is its length, and then JSON."""
    return dict(json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])).get(
        "__metadata__", {}
    )


def as_written(form: Format, data: bytes, source: PathLike) -> Contents:
    """Return what a file of any version holds, once it has been found whole."""
    arrays = {
        name: np.frombuffer(tensor["data"], _TYPES[tensor["dtype"]]).reshape(tensor["shape"])
        for name, tensor in safetensors.deserialize(data)
    }
    metadata = metadata_of(data)
    if (record := earlier_record(metadata, arrays)) is not None:
        form.checked(source, record)
        check_sound(arrays.items())
    else:
        record = form.checked(source, json.loads(metadata["headsup"]))
        if record.pop("sha256") != _checksum(record, arrays):
            raise ValueError("its checksum differs")
    return Contents(record, arrays)


def _checksum(record: Mapping[str, Any], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(record).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class Stored:
    """A model that is one file. It is never changed in place, so it can be shared."""

    # Its name in the folder of a saved component.
    FILE: ClassVar[str]
    FORMAT: ClassVar[Format]

    def contents(self) -> Contents:
        raise NotImplementedError

    @classmethod
    def holding(cls, contents: Contents, source: PathLike) -> Self:
        """Make one from contents of today's version."""
        raise NotImplementedError

    def to_bytes(self) -> bytes:
        if self.FILE.endswith(".json"):
            return self.FORMAT.text(self.contents().record).encode()
        return packed(self.FORMAT, self.contents())

    def save(self, path: PathLike, *, force: bool = False) -> None:
        with forcing(force):
            write_output(path, self.to_bytes())

    @classmethod
    def load(cls, path: PathLike, data: bytes | None = None) -> Self:
        """Read a file of any release. Where its `data` is given, `path` only names it."""
        with cls.FORMAT.expecting_fields(path):
            if cls.FILE.endswith(".json"):
                contents = Contents(cls.FORMAT.read(path), {})
            else:
                data = Path(path).read_bytes() if data is None else data
                contents = as_written(cls.FORMAT, data, path)
            migrate(*contents)
            return cls.holding(contents, path)
