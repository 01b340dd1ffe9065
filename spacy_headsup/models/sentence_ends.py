"""The stored model of where sentences end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..io.formats import Format
from .networks import Weights


@dataclass(frozen=True)
class SentenceDesign:
    # Those that have weights of their own, besides the weights that all languages share.
    languages: Sequence[str]
    made_from: dict[str, Any] = field(default_factory=dict)


class SentenceModel(Weights[SentenceDesign]):
    """Its arrays are the features' `weights`, and words' sorted `keys` with their `classes`."""

    FILE, FORMAT, DESIGN = "sentences.safetensors", Format("headsup-sentences"), SentenceDesign
