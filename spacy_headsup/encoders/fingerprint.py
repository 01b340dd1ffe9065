"""Sampling an encoder's weights, so that a model can record what it was made for."""

import hashlib
from typing import Any

import numpy as np
import torch

from ..models.identity import EncoderIdentity

_SAMPLED_WEIGHTS = 256
_SKETCH_SIZE = 48


def identity_of(name: str, model: Any) -> EncoderIdentity:
    digest = hashlib.sha256()
    for key, weights in sorted(model.named_parameters(), key=lambda named: named[0]):
        if "pooler" not in key:  # Checkpoints often lack it, so it is random at each load.
            digest.update(_sample(weights, _SAMPLED_WEIGHTS).astype("<f2").tobytes())
    embeddings = model.get_input_embeddings().weight
    return EncoderIdentity(
        name=name,
        model_type=model.config.model_type,
        layers=model.config.num_hidden_layers,
        heads_per_layer=model.config.num_attention_heads,
        width=model.config.hidden_size,
        vocabulary=len(embeddings),
        fingerprint=digest.hexdigest()[:16],
        sketch=tuple(round(weight, 4) for weight in _sample(embeddings, _SKETCH_SIZE).tolist()),
    )


def _sample(weights: torch.Tensor, size: int) -> np.ndarray:
    flat = weights.detach().reshape(-1)
    return flat[:: max(len(flat) // size, 1)][:size].float().cpu().numpy()
