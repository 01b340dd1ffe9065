"""The span scorer: a small network on a frozen encoder's hidden states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...encoders.pieces import MAX_WHOLE_WORDS, Encoded
from ...io.reading import PathLike
from ...io.writing import FileKind
from ...modelling.weights import WeightsFormat
from ...trees import Node, Span
from ..cued.counts import classify_gaps
from ..decoding import Chart, best_nodes

FORMAT = WeightsFormat("headsup-scorer")

_GAP_SIZE, _EDGE_SIZE, _DROPOUT = 256, 128, 0.3


def default_layers(encoder: EncoderIdentity) -> tuple[int, ...]:
    """Return layers 7, 9 and 10 of 12, or those at the same depths."""
    return tuple(sorted({max(layer * encoder.layers // 12, 1) for layer in (7, 9, 10)}))


@dataclass(frozen=True)
class Features:
    """What the scorer reads of one piece of text."""

    token_states: Float[Tensor, "tokens layers width"]
    word_positions: Int[Tensor, " words"]
    # For each gap: 0 for nothing, 1 for a break, 2 for a join.
    gap_kinds: Int[Tensor, " words+1"]

    @classmethod
    def of(cls, item: Encoded | Observation) -> "Features":
        breaks, joins = classify_gaps(item.piece.sentence)
        positions = torch.tensor(item.piece.sentence.word_positions)
        return cls(item.states, positions, torch.from_numpy(breaks + 2 * joins))

    def __len__(self) -> int:
        return len(self.word_positions)

    @property
    def states(self) -> Float[Tensor, "words layers width"]:
        return self.token_states[self.word_positions]


class SpanScorer(nn.Module):
    """Scores a span by the gaps at its two ends. A tree's log-odds are the sum of its spans'."""

    FILE: ClassVar = "scorer.safetensors"
    KIND: ClassVar = FileKind("a span scorer", ".safetensors", rb"headsup-scorer")

    def __init__(
        self,
        encoder: EncoderIdentity,
        layers: Sequence[int] | None = None,
        made_from: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.encoder, self.made_from = encoder, made_from or {}
        self.layers = tuple(layers or default_layers(encoder))
        # The first release's `learn` kept its labeller here. See labels/choice.py.
        self.labels: list[tuple[str, ...]] = []
        self.label_weights: dict[str, Tensor] = {}
        self.layer_mix = nn.Parameter(torch.zeros(len(self.layers)))
        self.sides = nn.Linear(encoder.width, 2 * _GAP_SIZE)
        self.gap_kinds = nn.Parameter(torch.zeros(3, _GAP_SIZE))
        self.edges = nn.Linear(_GAP_SIZE, 2 * _EDGE_SIZE)
        self.widths = nn.Parameter(torch.zeros(MAX_WHOLE_WORDS + 1))
        self.eval()

    def words(self, batch: Sequence[Features]) -> Float[Tensor, "all_words width"]:
        states = torch.cat([features.states for features in batch]).to(self.layer_mix)
        normalised = functional.layer_norm(states, states.shape[-1:])
        mixed = torch.einsum("wld,l->wd", normalised, self.layer_mix.softmax(0))
        return functional.dropout(mixed, _DROPOUT, self.training)

    def forward(self, batch: Sequence[Features]) -> Float[Tensor, "batch starts ends"]:
        sides = self.sides(self.words(batch)).split([len(features) for features in batch])
        as_left, as_right = nn.utils.rnn.pad_sequence(list(sides), batch_first=True).chunk(2, -1)
        kinds = nn.utils.rnn.pad_sequence([f.gap_kinds for f in batch], batch_first=True)
        gaps = functional.pad(as_left, (0, 0, 1, 0)) + functional.pad(as_right, (0, 0, 0, 1))
        gaps = functional.gelu(gaps + functional.embedding(kinds.to(gaps.device), self.gap_kinds))
        starts, ends = self.edges(gaps).chunk(2, -1)
        positions = torch.arange(gaps.shape[1], device=gaps.device)
        widths = (positions - positions[:, None]).clamp(min=0)
        by_width = functional.embedding(widths, self.widths[:, None])[..., 0]
        return starts @ ends.transpose(1, 2) / _EDGE_SIZE**0.5 + by_width

    @torch.no_grad()
    def chart(self, features: Features) -> Chart:
        return self([features])[0].double().cpu().numpy()

    @torch.no_grad()
    def decode(
        self, batch: Sequence[Encoded | Observation], whole: Sequence[Sequence[Span]]
    ) -> list[list[Node]]:
        features = list(map(Features.of, batch))
        charts = zip(self(features).double().cpu().numpy(), features, strict=True)
        return list(
            map(best_nodes, (c[: len(own) + 1, : len(own) + 1] for c, own in charts), whole)
        )

    def save(self, path: PathLike) -> None:
        record = {
            "encoder": self.encoder.to_dict(),
            "layers": self.layers,
            "labels": self.labels,
            "made_from": self.made_from,
        }
        self.KIND.write(path, FORMAT.packed(record, self.state_dict() | self.label_weights))

    @classmethod
    def load(cls, path: PathLike) -> "SpanScorer":
        with FORMAT.opened(path) as (record, weights):
            encoder = EncoderIdentity.from_dict(record["encoder"])
            scorer = cls(encoder, record["layers"], record["made_from"])
            scorer.labels = list(map(tuple, record["labels"]))
            names = [name for name in weights if name.startswith("labeller.")]
            scorer.label_weights = {name: weights.pop(name).clone() for name in names}
            scorer.load_state_dict(weights)
        return scorer
