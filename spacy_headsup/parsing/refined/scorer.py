"""The span scorer: a small network on a frozen encoder's hidden states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...charts.headed import ARC_LIMIT, headed_marginals
from ...cues.counts import classify_gaps
from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...encoders.pieces import MAX_WHOLE_WORDS, Encoded
from ...io.formats import typed
from ...io.reading import PathLike
from ...io.writing import write_file
from ...modelling.plan import batches_by_length
from ...modelling.weights import WeightsFormat
from ...trees import Node, Span
from ..decoding import Chart, best_nodes

FORMAT = WeightsFormat("headsup-scorer", version=2)

_GAP_SIZE, _EDGE_SIZE, _DROPOUT = 256, 128, 0.3
_ARC_SCALE, _OF_ARCS = 2 * _EDGE_SIZE**0.5, ("as_dependent", "as_head", "distances")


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
    """Scores a span by the gaps at its two ends, and a dependency by its two words.

    Nobody says which words are heads: they are summed out. Pairs of words are more alike across
    languages than gaps are, so they help most in a language that it has not learnt.
    """

    FILE: ClassVar = "scorer.safetensors"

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
        self.as_dependent = nn.Linear(encoder.width, _EDGE_SIZE)
        self.as_head = nn.Linear(encoder.width, _EDGE_SIZE)
        self.distances = nn.Parameter(torch.zeros(2 * MAX_WHOLE_WORDS + 1))
        self.eval()

    @property
    def is_taught(self) -> bool:
        """Whether `learn` made it, from the user's own trees."""
        return "gold_trees" in self.made_from

    def words(self, batch: Sequence[Features]) -> Float[Tensor, "all_words width"]:
        states = torch.cat([features.states for features in batch]).to(self.layer_mix)
        normalised = functional.layer_norm(states, states.shape[-1:])
        mixed = torch.einsum("wld,l->wd", normalised, self.layer_mix.softmax(0))
        return functional.dropout(mixed, _DROPOUT, self.training)

    def forward(
        self, batch: Sequence[Features]
    ) -> tuple[Float[Tensor, "batch starts ends"], Float[Tensor, "batch dependents heads"]]:
        words, lengths = self.words(batch), list(map(len, batch))

        def padded(projection: nn.Module) -> Tensor:
            return nn.utils.rnn.pad_sequence(list(projection(words).split(lengths)), True)

        as_left, as_right = padded(self.sides).chunk(2, -1)
        kinds = nn.utils.rnn.pad_sequence([f.gap_kinds for f in batch], batch_first=True)
        gaps = functional.pad(as_left, (0, 0, 1, 0)) + functional.pad(as_right, (0, 0, 0, 1))
        gaps = functional.gelu(gaps + functional.embedding(kinds.to(gaps.device), self.gap_kinds))
        starts, ends = self.edges(gaps).chunk(2, -1)
        positions = torch.arange(gaps.shape[1], device=gaps.device)
        offsets = positions - positions[:, None]
        spans = starts @ ends.transpose(1, 2) / _EDGE_SIZE**0.5
        spans = spans + _looked_up(self.widths, offsets.clamp(min=0))
        arcs = padded(self.as_dependent) @ padded(self.as_head).transpose(1, 2) / _ARC_SCALE
        arcs = arcs + _looked_up(self.distances, offsets[1:, 1:] + MAX_WHOLE_WORDS)
        return spans, ARC_LIMIT * torch.tanh(arcs / ARC_LIMIT)

    @torch.no_grad()
    def charts(self, batch: Sequence[Features]) -> list[tuple[Chart, Chart]]:
        """Return each piece's span scores and dependency scores."""
        spans, arcs = (own.double().cpu().numpy() for own in self(batch))
        return [
            (spans[row, : words + 1, : words + 1], arcs[row, :words, :words])
            for row, words in enumerate(map(len, batch))
        ]

    def probabilities(self, examples: Sequence[Features]) -> list[Chart]:
        found = {}
        for batch in batches_by_length(list(map(len, examples)), 32):
            for index, own in zip(batch, self.charts([examples[at] for at in batch]), strict=True):
                found[index] = headed_marginals(*own)[0].astype(np.float32)
        return [found[index] for index in range(len(examples))]

    def decode(
        self, batch: Sequence[Encoded | Observation], whole: Sequence[Iterable[Span]]
    ) -> list[list[Node]]:
        charts = zip(self.charts(list(map(Features.of, batch))), whole, strict=True)
        return [best_nodes(spans, kept, arcs) for (spans, arcs), kept in charts]

    def save(self, path: PathLike) -> None:
        record = {
            "encoder": self.encoder.to_dict(),
            "layers": self.layers,
            "labels": self.labels,
            "made_from": self.made_from,
        }
        form, weights = FORMAT, self.state_dict() | self.label_weights
        if not self.as_head.weight.any():
            # It came from version 1 and goes back so: shards know their parser by these bytes.
            form = replace(FORMAT, version=1)
            weights = {name: own for name, own in weights.items() if not name.startswith(_OF_ARCS)}
        write_file(path, form.packed(record, weights))

    @classmethod
    def load(cls, path: PathLike) -> "SpanScorer":
        with FORMAT.opened(path) as (record, weights):
            encoder = EncoderIdentity.from_dict(record["encoder"])
            layers = typed(list[int], record["layers"])
            scorer = cls(encoder, layers, typed(dict[str, Any], record["made_from"]))
            scorer.labels = list(map(tuple, typed(list[list[str]], record["labels"])))
            names = [name for name in weights if name.startswith("labeller.")]
            scorer.label_weights = {name: weights.pop(name).clone() for name in names}
            if "distances" not in weights:
                # Version 1 scored no dependencies. If all score 0, the trees' odds are the same.
                for own in scorer.as_head.parameters():
                    nn.init.zeros_(own)
                new = scorer.state_dict().items()
                weights |= {name: own for name, own in new if name.startswith(_OF_ARCS)}
            scorer.load_state_dict(weights)
        return scorer


def _looked_up(table: Float[Tensor, " rows"], indices: Tensor) -> Tensor:
    # Plain indexing would sum its gradients in no fixed order.
    return functional.embedding(indices, table[:, None])[..., 0]
