"""The component's own encoder: loaded on first use, saved with it, and safe to fork."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import torch
from thinc.api import get_torch_default_device

from ..encoders.encoder import Encoder
from ..errors import EncoderError


@cache
def make_forks_safe() -> None:
    # OpenMP's threads do not survive a fork, and a child that asks for them hangs.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def load_encoder(source: str | Path, *, name: str | None = None, int8: bool) -> Encoder:
    """Load onto the device that spaCy uses."""
    return Encoder.load(source, name=name, device=get_torch_default_device(), int8=int8)


def borrow_encoder(upstream: Any, known: Encoder | None) -> Encoder:
    """Wrap an upstream component's model, to fit on and to stand in where it has not run."""
    model = upstream.model
    if model.transformer is None:
        raise EncoderError(f"{upstream.name!r} has no weights yet. Call nlp.initialize() first.")
    if known is not None and known.model is model.transformer:
        return known
    return Encoder(model.attrs["name"], model.transformer, model.tokenizer)
