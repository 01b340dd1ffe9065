"""What a method of parsing is. docs/code.md says how to add one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from ..cues.direction import Direction
from ..encoders.pieces import Encoded
from ..models.files import Stored
from ..models.learned import Learned
from ..models.networks import LabellerDesign, SmallDesign
from .decoding import Scores, Whole

if TYPE_CHECKING:
    from ..encoders.encoder import Encoder


class Output(StrEnum):
    """What an encoder can give, by Hugging Face's names."""

    attentions = "attentions"
    hidden_states = "hidden_states"


class Needs(NamedTuple):
    """The heads, in ascending order, and the layers that a method reads."""

    heads: Sequence[int] = ()
    layers: Sequence[int] = ()


@dataclass(frozen=True)
class Setup:
    """What a method is built from."""

    language: str
    k: int | str
    learned: Learned
    # The first call may download it, so a method that reads no encoder never calls this.
    encoder: Callable[[], "Encoder"]
    labels: bool = False
    # None leaves it to the text.
    direction: Direction | None = None


class Method(Protocol):
    """A way from sentences to trees. It is never changed: fitting gives the parts of a new one."""

    name: ClassVar[str]
    # What an upstream transformer must give to serve it. None if it reads no encoder.
    reads: ClassVar[Output | None]
    # Whether it honours `Setup.labels`.
    can_label: ClassVar[bool] = False
    # Whether it has anything to learn from raw text alone.
    can_fit: ClassVar[bool] = False
    # The kinds of part that it stores.
    parts: ClassVar[tuple[type[Stored], ...]]
    # The parts that it works with: the setup's, and shipped ones where those are missing.
    learned: Learned
    # Whether it can parse this language with them.
    is_ready: bool
    # Whether counting cues on some raw text would help it.
    wants_counts: bool = False
    # The only languages that it may parse, if it has such a list.
    languages: Sequence[str] = ()
    # The design of the network that gives its labels, tags and arcs, if it has one.
    labelling: LabellerDesign | SmallDesign | None = None

    def __init__(self, setup: Setup) -> None: ...

    def prepare(self) -> Needs:
        """Check the parts against the encoder, once. Raise NotFittedError if one is missing."""

    def scores(self, batch: Sequence[Encoded], whole: Whole) -> Scores:
        """Score each piece's spans, given that its `whole` ones are nodes."""
