"""The small model: word vectors, a BiLSTM, and a score for each span from the gaps at its ends."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, cast

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...io.formats import typed
from ...io.reading import PathLike
from ...io.writing import write_file
from ...modelling.context import BothWays, in_context
from ...modelling.weights import WeightsFormat
from ...trees import Sentence
from ..labels.network import Chain
from .words import UNKNOWN, Lexicon

FORMAT = WeightsFormat("headsup-small")

WORD_SIZE, _SPELLING_SIZE = 112, 64
TABLE_TYPE = torch.float8_e4m3fn
_WORD_DROPOUT, _DROPOUT = 0.04, 0.08


@dataclass(frozen=True)
class Design:
    """All that a small model is, but its weights."""

    # Commonest first. Each has a fixed vector, and the first `common` a learned one too.
    words: Sequence[str]
    common: int
    # With no chains of labels, its trees are binary and unlabelled.
    chains: Sequence[Chain] = ()
    tags: Sequence[str] = ()
    # A mark with one of these tags is bracketed as a word is.
    word_tags: Sequence[str] = ()
    layers: int = 2
    size: int = 160
    edge_size: int = 80
    # The slope and intercept that turn a label's log-odds into those of its being right.
    calibration: Sequence[float] = (1.0, 0.0)
    # Whether the user's `distil` made it.
    is_distilled: bool = False
    made_from: dict[str, Any] = field(default_factory=dict)


class Student(nn.Module):
    FILE: ClassVar = "small.safetensors"

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, size, edge = design, design.size, design.edge_size
        self.lexicon = Lexicon(design.words, design.common)
        # Counted from 1, as 0 stands for none.
        self.chain_numbers = {chain: number for number, chain in enumerate(design.chains, 1)}
        labels = sorted({label for chain in design.chains for label in chain})
        self.labels = {label: number for number, label in enumerate(labels)}
        self.has_label = torch.tensor([[float(own in c) for own in labels] for c in design.chains])
        self.word_vectors = nn.Buffer(torch.zeros(len(design.words) + 1, WORD_SIZE))
        self.spelling = nn.Parameter(0.1 * torch.randn(self.lexicon.size, _SPELLING_SIZE))
        self.projection = nn.Linear(WORD_SIZE + _SPELLING_SIZE, size)
        self.context = nn.ModuleList(BothWays(size, _DROPOUT) for _ in range(design.layers))
        self.sides = nn.Linear(size, 2 * size)
        self.edges = nn.Linear(size, 2 * edge)
        # Added to the scores of spans of each width, and beyond. Hardly any long span is a phrase.
        self.widths = nn.Parameter(-torch.arange(24.0).log1p())
        if design.chains:
            self.roles, self.shapes = nn.Linear(size, 2 * edge), nn.Embedding(4, edge)
            self.mix, self.output = nn.Linear(edge, edge), nn.Linear(edge, len(design.chains))
        self.tagger = nn.Linear(size, len(design.tags)) if design.tags else None
        self._quick: Callable[[Tensor, Sequence[int]], Tensor] | None = None
        self.eval()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_quick": None}

    @property
    def has_labels(self) -> bool:
        return bool(self.design.chains)

    def can_learn(self, other: Design) -> bool:
        """Tell whether it has the labels and tags for the lessons that a design was made from."""
        own = self.design
        is_alike = (bool(own.chains), bool(own.tags)) == (bool(other.chains), bool(other.tags))
        labels = {label for chain in other.chains for label in chain}
        return is_alike and labels <= set(self.labels) and set(other.tags) <= set(own.tags)

    def forward(self, sentences: Sequence[Sentence]) -> Float[Tensor, "batch tokens size"]:
        return in_context(self.context, self.embedded(sentences), list(map(len, sentences)))

    def quickly(self, sentences: Sequence[Sentence]) -> Float[Tensor, "batch tokens size"]:
        """Do as `forward` does. The weights must not change after the first call."""
        if self.widths.device.type != "cpu":
            return self(sentences)
        if self._quick is None:
            # Every parser imports this module, and only this method needs ONNX Runtime.
            from ...modelling.quick_context import QuickContext

            self._quick = QuickContext(cast(Iterable[BothWays], self.context))
        return self._quick(self.embedded(sentences), list(map(len, sentences)))

    def embedded(self, sentences: Sequence[Sentence]) -> Float[Tensor, "batch tokens size"]:
        numbers = torch.from_numpy(self.lexicon.numbers(sentences)).to(self.widths.device)
        if self.training:  # So it learns to read the words that it lacks by their spelling.
            numbers[..., :2][torch.rand_like(numbers[..., 0].float()) < _WORD_DROPOUT] = UNKNOWN
        words = functional.embedding(numbers[..., 0], self.word_vectors)
        learned = functional.embedding_bag(numbers.flatten(0, 1)[:, 1:], self.spelling, mode="sum")
        return self.projection(torch.cat([words, learned.view(*words.shape[:2], -1)], -1))

    def gaps(
        self, vectors: Float[Tensor, "batch tokens size"], lengths: Sequence[int]
    ) -> Float[Tensor, "batch tokens+1 size"]:
        """Return a vector for the place before each token, and for that after the last."""
        is_token = np.arange(vectors.shape[1]) < np.array(lengths)[:, None]
        sides = self.sides(vectors) * torch.from_numpy(is_token[..., None]).to(vectors.device)
        as_left, as_right = sides.chunk(2, -1)
        both = functional.pad(as_left, (0, 0, 1, 0))
        both[:, :-1] += as_right
        return functional.gelu(both)

    def span_scores(
        self, gaps: Float[Tensor, "batch tokens+1 size"], leaves: Int[Tensor, "batch leaves"]
    ) -> Float[Tensor, "batch leaves+1 leaves+1"]:
        """Return the log-odds that each span of the leaves is a phrase, as `[start, end]`."""
        starts, ends = self.edges(gaps).chunk(2, -1)
        rows = torch.arange(len(gaps), device=gaps.device)[:, None]
        products = starts[rows, leaves] @ ends[rows, leaves + 1].transpose(1, 2)
        places = torch.arange(leaves.shape[1], device=gaps.device)
        widths = (places - places[:, None]).clamp(0, len(self.widths) - 1)
        by_width = functional.embedding(widths, self.widths[:, None])[..., 0]
        return functional.pad(products.float() / starts.shape[-1] ** 0.5 + by_width, (1, 0, 0, 1))

    def chain_scores(
        self, gaps: Float[Tensor, "batch tokens+1 size"], phrases: Int[Tensor, "phrases 4"]
    ) -> Float[Tensor, "phrases chains"]:
        """A phrase is its row, its first and last gaps, and `shape_of` it."""
        rows, starts, ends, shapes = phrases.unbind(1)
        opening, closing = self.roles(gaps).chunk(2, -1)
        opening, closing = opening[rows, starts], closing[rows, ends]
        hidden = functional.gelu(opening + closing + self.shapes(shapes))
        return self.output(functional.gelu(self.mix(hidden + opening * closing))).float()

    def stored_weights(self) -> dict[str, Tensor]:
        """The two large tables get 8 bits, and the rest 16."""
        weights = {name: value.half() for name, value in self.state_dict().items()}
        return weights | {
            name: weights[name].to(TABLE_TYPE) for name in ("word_vectors", "spelling")
        }

    def save(self, path: PathLike) -> None:
        write_file(path, FORMAT.packed(asdict(self.design), self.stored_weights()))

    @classmethod
    def load(cls, path: PathLike) -> "Student":
        with FORMAT.opened(path) as (record, weights):
            typed(Design, record)
            student = cls(Design(**{**record, "chains": list(map(tuple, record["chains"]))}))
            student.load_state_dict(weights)
        return student


def shape_of(start: int, end: int, leaves: int) -> int:
    """Number the four cases of a span's being one leaf, and its being all of them."""
    return (end - start == 1) + 2 * (end - start == leaves)


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> Int[Tensor, "batch longest"]:
    array = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for number, row in enumerate(rows):
        array[number, : len(row)] = row
    return torch.from_numpy(array).to(device)
