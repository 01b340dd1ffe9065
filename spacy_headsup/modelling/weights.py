"""A network in one file: safetensors, with a versioned record of what it is."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import safetensors
import safetensors.torch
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
