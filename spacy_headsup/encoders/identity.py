"""Telling whether a ranking or scorer was made for the encoder at hand."""

import hashlib
import warnings
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch

from ..errors import EncoderError, HeadsupWarning
from ..io.formats import typed

_SAMPLED_WEIGHTS = 256
_SKETCH_SIZE = 48
_FIT = "parser.fit(texts) or `headsup fit`"


@dataclass(frozen=True)
class EncoderIdentity:
    name: str
    model_type: str
    layers: int
    heads_per_layer: int
    width: int
    vocabulary: int
    # A hash of a sample of every weight matrix.
    fingerprint: str
    # A few embedding weights. Fine-tuning moves them little, so they show a model's descent.
    sketch: tuple[float, ...]

    @classmethod
    def of(cls, name: str, model: Any) -> "EncoderIdentity":
        digest = hashlib.sha256()
        for key, weights in sorted(model.named_parameters(), key=lambda item: item[0]):
            if "pooler" not in key:  # Checkpoints often lack it, so it is random at each load.
                digest.update(_sample(weights, _SAMPLED_WEIGHTS).astype("<f2").tobytes())
        embeddings = model.get_input_embeddings().weight
        return cls(
            name,
            model.config.model_type,
            model.config.num_hidden_layers,
            model.config.num_attention_heads,
            model.config.hidden_size,
            len(embeddings),
            digest.hexdigest()[:16],
            tuple(round(value, 4) for value in _sample(embeddings, _SKETCH_SIZE).tolist()),
        )

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "EncoderIdentity":
        return cls(**{**typed(cls, record), "sketch": tuple(record["sketch"])})

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def heads(self) -> int:
        return self.layers * self.heads_per_layer

    @property
    def architecture(self) -> str:
        return (
            f"{self.model_type}, {self.layers} layers of {self.heads_per_layer} heads, "
            f"width {self.width}, {self.vocabulary} wordpieces"
        )

    def descends_from(self, other: "EncoderIdentity") -> bool:
        """Tell whether this is the other encoder, under any name, or a fine-tuned copy of it."""
        if self.architecture != other.architecture:
            return False
        return bool(np.corrcoef(self.sketch, other.sketch)[0, 1] > 0.8)

    def check_architecture(
        self, made_for: "EncoderIdentity", what: str, remedy: str = _FIT
    ) -> None:
        if self.architecture != made_for.architecture:
            raise EncoderError(
                f"The {what} was made for {made_for.name} ({made_for.architecture}), but the "
                f"encoder is {self.name} ({self.architecture}). Use that encoder, or make a new "
                f"{what} with {remedy}."
            )

    def check(self, made_for: "EncoderIdentity", what: str, remedy: str = _FIT) -> None:
        """Refuse what was made for another architecture, and warn of other weights."""
        self.check_architecture(made_for, what, remedy)
        if self.fingerprint != made_for.fingerprint:
            warnings.warn(
                f"The {what} was made for {made_for.name}, and the weights of {self.name} differ "
                f"from those (fine-tuned?). Make a new one with {remedy}.",
                HeadsupWarning,
                stacklevel=2,
            )


def _sample(weights: torch.Tensor, size: int) -> np.ndarray:
    flat = weights.detach().reshape(-1)
    return flat[:: max(len(flat) // size, 1)][:size].float().cpu().numpy()
