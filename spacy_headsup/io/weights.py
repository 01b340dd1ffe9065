"""A network's weights and a versioned JSON description, as one safetensors file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from ..errors import InputError
from .files import PathLike, check_version, expecting_fields


def pack_weights(network: nn.Module, name: str, version: int, **fields: Any) -> bytes:
    # The description is a tensor too, because safetensors reads metadata from files only.
    text = json.dumps({"format": name, "version": version, **fields})
    description = torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)
    weights = {key: value.cpu().clone() for key, value in network.state_dict().items()}
    return safetensors.torch.save({"description": description, **weights})


@contextmanager
def unpacked_weights(
    data: bytes, source: PathLike, name: str, version: int
) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
    """Give the description and the weights. Inside, a field that does not fit is an InputError."""
    try:
        weights = safetensors.torch.load(data)
        record = json.loads(weights.pop("description").numpy().tobytes())
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise InputError(source, f"not a {name} file ({error}).") from error
    # Building a network draws random weights, which must not move the caller's generator.
    with expecting_fields(source, name), torch.random.fork_rng():
        check_version(source, record, name, version)
        yield record, weights
