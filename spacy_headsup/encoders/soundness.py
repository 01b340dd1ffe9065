"""Telling damage in weights that were stored with no checksum."""

from collections.abc import Iterable
from pathlib import Path

import safetensors
import torch
from torch import Tensor

from ..errors import InputError
from ..io.checksums import DAMAGE_ADVICE

# Rows for the positions that training never reached stay blank, as do a small model's word vectors
# if it had no encoder to take them from.
_POSITIONS, _WORD_VECTORS = "inference.positions", "word_vectors"
_MOST_BLANK = 0.2


def check_sound(weights: Iterable[tuple[str, Tensor]]) -> None:
    """Raise ValueError for what no training leaves: NaN, or many rows of zeros."""
    blank = total = 0
    for name, stored in weights:
        if not (stored.is_floating_point() and stored.numel()):
            continue
        own = stored.detach().float()
        if not torch.stack(own.aminmax()).isfinite().all():
            raise ValueError(f"{name} holds values that are not numbers")
        total += own.numel()
        if own.dim() > 1 and name != _POSITIONS and (name != _WORD_VECTORS or own.any()):
            blank += int((own.flatten(1).norm(dim=1) == 0).sum()) * own[0].numel()
    if blank > _MOST_BLANK * total:
        raise ValueError(f"{blank / total:.0%} of its weights are zeros")


def check_sound_files(files: Iterable[Path]) -> None:
    for file in files:
        try:
            with safetensors.safe_open(file, "pt") as stored:
                check_sound((name, stored.get_tensor(name)) for name in stored.keys())  # noqa: SIM118
        except (ValueError, safetensors.SafetensorError) as error:
            raise InputError(file, f"the file is damaged ({error}). {DAMAGE_ADVICE}") from error
