"""Telling whether a ranking or scorer was made for the encoder at hand."""

import warnings
from dataclasses import dataclass

import numpy as np

from ..errors import EncoderError, HeadsupWarning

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

    @property
    def heads(self) -> int:
        return self.layers * self.heads_per_layer

    @property
    def architecture(self) -> str:
        return (
            f"{self.model_type}, {self.layers} layers of {self.heads_per_layer} heads, "
            f"width {self.width}, {self.vocabulary} wordpieces"
        )

    def layers_like(self, *of_twelve: int) -> tuple[int, ...]:
        """Return the layers at the depths that these have in an encoder of twelve."""
        return tuple(sorted({max(layer * self.layers // 12, 1) for layer in of_twelve}))

    @property
    def linking_heads(self) -> range:
        """The heads of layers 6 to 10 of 12, or of those at the same depths.

        The best depth varies with the encoder. In the two default ones it is layers 8 and 9.
        """
        is_default = self.model_type in ("roberta", "xlm-roberta") and self.layers == 12
        first, last = (layer * self.layers // 12 for layer in ((7, 8) if is_default else (5, 9)))
        return range(first * self.heads_per_layer, (last + 1) * self.heads_per_layer)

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
