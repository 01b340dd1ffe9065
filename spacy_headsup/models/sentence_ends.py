"""The stored model of where sentences end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..io.formats import Format
from .networks import Weights

# A feature's hash gives it one of so many slots. With fewer, rare features would share them.
SLOTS = 1 << 24
# A weight is stored in 8 bits, with so many steps to a unit of log-odds.
STEPS = 32


@dataclass(frozen=True)
class SentenceDesign:
    # Those that have weights of their own, besides the weights that all languages share.
    languages: Sequence[str]
    made_from: dict[str, Any] = field(default_factory=dict)


class SentenceModel(Weights[SentenceDesign]):
    """The `weights` that are not 0 with their `slots`, and words' `keys` with their `classes`."""

    FILE, FORMAT, DESIGN = "sentences.safetensors", Format("headsup-sentences"), SentenceDesign
