"""A network in one file: safetensors, with a versioned record of what it is."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from ..io.formats import Format
from ..io.reading import PathLike
from .devices import seeded


class WeightsFormat(Format):
    def packed(self, record: Mapping[str, Any], weights: Mapping[str, Tensor]) -> bytes:
        tensors = {name: value.cpu().contiguous() for name, value in weights.items()}
        return safetensors.torch.save(tensors, {"headsup": json.dumps(self.record(record))})

    @contextmanager
    def opened(self, path: PathLike) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
        """Yield the record and the weights. A network built meanwhile draws no random numbers."""
        with self.expecting_fields(path), seeded(), safetensors.safe_open(path, "pt") as stored:
            record = self.checked(path, json.loads(stored.metadata()["headsup"]))
            del record["format"], record["version"]
            yield record, safetensors.torch.load_file(path)


def checksum_of(description: str, weights: Mapping[str, Tensor]) -> str:
    """Return the checksum that a file of weights keeps of itself."""
    digest = hashlib.sha256(description.encode())
    for name, own in sorted(weights.items()):
        digest.update(f"{name} {own.dtype} {list(own.shape)}".encode())
        digest.update(own.contiguous().view(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def check_checksum(stored: object, description: str, weights: Mapping[str, Tensor]) -> None:
    if stored != checksum_of(description, weights):
        raise ValueError("its checksum differs")
