"""The stored networks. Each is a design and its weights, and needs no torch until it is run."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from ..io.formats import Format, built
from ..io.reading import PathLike
from .files import Arrays, Contents, Stored
from .identity import EncoderIdentity

# The labels over one span, outermost first.
Chain = tuple[str, ...]
NO_PHRASE: Chain = ()
# A label and one of the functions that it can have, such as NP and SBJ.
Role = tuple[str, str]
# Which layers of twelve a new scorer reads, and a new labeller.
SCORER_LAYERS, LABELLER_LAYERS = (7, 9, 10), (4, 7, 9, 10)

D = TypeVar("D")


@dataclass(frozen=True, eq=False)
class Weights(Stored, Generic[D]):
    DESIGN: ClassVar[type]

    design: D
    arrays: Arrays = field(repr=False)
    # The file to blame, if the weights do not fit the design.
    source: PathLike = ""

    def contents(self) -> Contents:
        return Contents(asdict(cast(Any, self.design)), self.arrays)

    @classmethod
    def holding(cls, contents: Contents, source: PathLike) -> Self:
        return cls(built(cls.DESIGN, contents.record), contents.arrays, source)

    def redesigned(self, **changes: Any) -> Self:
        return replace(self, design=replace(cast(Any, self.design), **changes))


@dataclass(frozen=True)
class ScorerDesign:
    encoder: EncoderIdentity
    layers: Sequence[int]
    made_from: dict[str, Any] = field(default_factory=dict)

    @property
    def is_taught(self) -> bool:
        """Whether `learn` made it, from the user's own trees."""
        return "gold_trees" in self.made_from


class ScorerModel(Weights[ScorerDesign]):
    FILE, FORMAT, DESIGN = "scorer.safetensors", Format("headsup-scorer", 3), ScorerDesign


@dataclass(frozen=True)
class LabellerDesign:
    """All that a labeller is, but its weights."""

    encoder: EncoderIdentity
    layers: Sequence[int]
    # The first is NO_PHRASE.
    chains: Sequence[Chain]
    tags: Sequence[str] = ()
    # A mark with one of these tags is bracketed as a word is: a possessive ' or a minus sign.
    word_tags: Sequence[str] = ()
    roles: Sequence[Role] = ()
    # Whether it scores each token as its phrases' head. One that has relations needs no such score.
    has_heads: bool = False
    # Those of its arcs, but for the root's. With none, it gives no arcs.
    relations: Sequence[str] = ()
    # Whether its phrases' roles follow from its arcs.
    has_roles_of_arcs: bool = False
    context_layers: int = 2
    context_size: int = 384
    span_size: int = 192
    # Whether it only labels and drops the span scorer's brackets, or chooses among all spans.
    follows_scorer: bool = False
    # The slope and intercept that turn a label's log-odds into those of its being right.
    calibration: Sequence[float] | None = None
    # A span that is likelier than this to be a phrase is one, unless it crosses better ones.
    least_chance: float = 0.5
    # Whether `learn` made it, from the user's own trees.
    is_taught: bool = False
    made_from: dict[str, Any] = field(default_factory=dict)


class LabellerModel(Weights[LabellerDesign]):
    FILE, FORMAT, DESIGN = "labeller.safetensors", Format("headsup-labeller", 4), LabellerDesign


@dataclass(frozen=True)
class SmallDesign:
    """All that a small model is, but its weights."""

    # Commonest first. Each has a fixed vector, and the first `common` a learned one too.
    words: Sequence[str]
    common: int
    # With no chains of labels, its trees are binary and unlabelled.
    chains: Sequence[Chain] = ()
    tags: Sequence[str] = ()
    # A mark with one of these tags is bracketed as a word is.
    word_tags: Sequence[str] = ()
    roles: Sequence[Role] = ()
    # These three are as in a labeller.
    has_heads: bool = False
    relations: Sequence[str] = ()
    has_roles_of_arcs: bool = False
    layers: int = 2
    size: int = 160
    edge_size: int = 80
    # Whether `words` are the pieces that tokens are cut into, or whole words.
    has_pieces: bool = False
    # Those in which it was found to be good. With none, it is for the text that it learnt from.
    languages: Sequence[str] = ()
    # The slope and intercept that turn a label's log-odds into those of its being right.
    calibration: Sequence[float] = (1.0, 0.0)
    # As in a labeller.
    least_chance: float = 0.5
    # Whether the user's `distil` made it.
    is_distilled: bool = False
    made_from: dict[str, Any] = field(default_factory=dict)


class SmallModel(Weights[SmallDesign]):
    FILE, FORMAT, DESIGN = "small.safetensors", Format("headsup-small", 5), SmallDesign

    @property
    def has_labels(self) -> bool:
        return bool(self.design.chains)


@dataclass(frozen=True)
class GenerativeDesign:
    """A grammar's or a language model's settings, and its vocabulary."""

    architecture: dict[str, Any]
    words: Sequence[str]


class GrammarWeights(Weights[GenerativeDesign]):
    FILE, FORMAT, DESIGN = "grammar.safetensors", Format("headsup-grammar", 4), GenerativeDesign


class LanguageModelWeights(Weights[GenerativeDesign]):
    FILE, FORMAT, DESIGN = "model.safetensors", Format("headsup-lm", 4), GenerativeDesign
