"""The stored model of where a treebank's words start, inside what a tokenizer makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..io.formats import Format
from .networks import Weights


@dataclass(frozen=True)
class CutDesign:
    # The only ones whose tokens it changes.
    languages: Sequence[str]
    made_from: dict[str, Any] = field(default_factory=dict)


class CutModel(Weights[CutDesign]):
    """The `weights` that are not 0, with their `slots`."""

    FILE, FORMAT, DESIGN = "word-cuts.safetensors", Format("headsup-word-cuts"), CutDesign
