"""The labeller: a small network on an encoder's states, which labels spans and tags tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...encoders.identity import EncoderIdentity
from ...io.formats import typed
from ...io.reading import PathLike
from ...io.writing import write_file
from ...modelling.context import BothWays, in_context
from ...modelling.weights import WeightsFormat
from ...trees import Span

FORMAT = WeightsFormat("headsup-labeller")

# The labels over one span, outermost first.
Chain = tuple[str, ...]
NO_PHRASE: Chain = ()

ROLES = 7
_INPUT_DROPOUT, _DROPOUT = 0.15, 0.25


def default_layers(encoder: EncoderIdentity) -> tuple[int, ...]:
    """Return layers 4, 7, 9 and 10 of 12, or those at the same depths."""
    return tuple(sorted({max(layer * encoder.layers // 12, 1) for layer in (4, 7, 9, 10)}))


@dataclass(frozen=True)
class Design:
    """All that a labeller is, but its weights."""

    encoder: EncoderIdentity
    layers: Sequence[int]
    # The first is NO_PHRASE.
    chains: Sequence[Chain]
    tags: Sequence[str] = ()
    # A mark with one of these tags is bracketed as a word is: a possessive ' or a minus sign.
    word_tags: Sequence[str] = ()
    context_layers: int = 2
    context_size: int = 384
    span_size: int = 192
    # Whether it only labels and drops the span scorer's brackets, or chooses among all spans.
    follows_scorer: bool = False
    # The slope and intercept that turn a label's log-odds into those of its being right.
    calibration: Sequence[float] | None = None
    # Whether `learn` made it, from the user's own trees.
    is_taught: bool = False
    made_from: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def chains_with(self) -> dict[str, Float[np.ndarray, " chains"]]:
        """For each label, 1 for the chains that have it and 0 for the others."""
        labels = {label for chain in self.chains for label in chain}
        return {own: np.array([own in chain for chain in self.chains], float) for own in labels}


class Labeller(nn.Module):
    FILE: ClassVar = "labeller.safetensors"

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, size = design, len(design.layers) * design.encoder.width
        self.projection: nn.Module = nn.Identity()
        if design.context_layers:
            self.projection, size = nn.Linear(size, design.context_size), design.context_size
        self.context = nn.ModuleList(BothWays(size, _DROPOUT) for _ in range(design.context_layers))
        self.roles = nn.Linear(size, ROLES * design.span_size)
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(4, design.span_size), freeze=False)
        self.output = nn.Linear(design.span_size, len(design.chains))
        if design.context_layers:  # It learns from all spans, and hardly any is a phrase.
            self.output.bias.data[0] = 6
        self.tagger = nn.Linear(size, len(design.tags)) if design.tags else None
        # Added to the chains' scores, for spans of several leaves. It is set after training.
        self.prior = nn.Buffer(torch.zeros(len(design.chains)))
        self.eval()

    def forward(
        self, batch: Sequence[Float[Tensor, "tokens layers width"]]
    ) -> Float[Tensor, "all_tokens size"]:
        """Return a vector for each token, which knows its whole piece."""
        states = torch.cat(list(batch)).to(self.prior)
        inputs = functional.layer_norm(states, states.shape[-1:])
        if self.training:  # One mask for all of a token's layers is quicker to draw.
            inputs = inputs * functional.dropout(torch.ones_like(inputs[:, :1]), _INPUT_DROPOUT)
        vectors = self.projection(inputs.flatten(1))
        if not self.context:
            return vectors
        lengths = [len(own) for own in batch]
        padded = nn.utils.rnn.pad_sequence(list(vectors.split(lengths)), batch_first=True)
        padded = in_context(self.context, padded, lengths)
        vectors = torch.cat([own[:length] for own, length in zip(padded, lengths, strict=True)])
        return functional.dropout(vectors, _DROPOUT / 2, self.training)

    def span_scores(
        self,
        vectors: Float[Tensor, "all_tokens size"],
        leaves: Sequence[Int[Tensor, " leaves"]],
        spans: Sequence[Int[Tensor, "2 spans"]],
    ) -> Float[Tensor, "all_spans chains"]:
        """Score each piece's spans of leaves. `leaves` has those leaves' indices in `vectors`.

        A span is known by its first and last leaves, those beside it, and its mean leaf.
        """
        device, lengths = vectors.device, [len(own) for own in leaves]
        roles = self.roles(vectors[torch.cat(list(leaves)).to(device)]).float().split(lengths)
        padded = functional.pad(nn.utils.rnn.pad_sequence(list(roles), True), (0, 0, 1, 1))
        before, first, last, after, inside, opening, closing = padded.chunk(ROLES, -1)
        rows = torch.cat([torch.full_like(own[0], row) for row, own in enumerate(spans)]).to(device)
        start, end = torch.cat(list(spans), dim=1).to(device)

        def at(gaps: Float[Tensor, "batch gaps size"], gap: Tensor) -> Tensor:
            return gaps.flatten(0, 1).index_select(0, rows * gaps.shape[1] + gap)

        width, running = end - start, inside[:, :-1].cumsum(1)
        is_whole = width == torch.tensor(lengths, device=device)[rows]
        hidden = (
            at(before[:, :-1] + first[:, 1:], start)
            + at(last[:, :-1] + after[:, 1:], end)
            + (at(running, end) - at(running, start)) / width[:, None]
            + at(opening[:, 1:], start) * at(closing[:, :-1], end)
            + functional.embedding((width == 1) + 2 * is_whole, 4 * self.shapes.weight)
        )
        return self.output(functional.gelu(hidden)).float() + (width > 1)[:, None] * self.prior

    def save(self, path: PathLike) -> None:
        write_file(path, FORMAT.packed(asdict(self.design), self.half_weights()))

    def half_weights(self) -> dict[str, Tensor]:
        return {name: value.half() for name, value in self.state_dict().items()}

    @classmethod
    def load(cls, path: PathLike) -> "Labeller":
        with FORMAT.opened(path) as (record, weights):
            typed(Design, record)
            record["encoder"] = EncoderIdentity.from_dict(record["encoder"])
            labeller = cls(Design(**{**record, "chains": list(map(tuple, record["chains"]))}))
            labeller.load_state_dict(weights)
        return labeller


def all_spans(leaves: int) -> Int[Tensor, "2 spans"]:
    return torch.triu_indices(leaves + 1, leaves + 1, 1)


def with_single_leaves(spans: Iterable[Span], leaves: int) -> Int[Tensor, "2 spans"]:
    return torch.tensor([*spans, *((leaf, leaf + 1) for leaf in range(leaves))]).T
