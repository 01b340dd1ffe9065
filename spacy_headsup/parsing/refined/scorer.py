"""The span scorer: a small network on a frozen encoder's hidden states."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import safetensors
import safetensors.torch
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...encoders.pieces import MAX_WHOLE_WORDS, Encoded
from ...io.formats import Format
from ...io.reading import PathLike
from ...io.writing import FileKind
from ...modelling.devices import seeded
from ...trees import Node, Span
from ...trees.tree import PHRASE_LABEL
from ..cued.counts import classify_gaps
from ..decoding import Chart, best_nodes

FORMAT = Format("headsup-scorer")

# The label of a span that only makes the tree binary, and that the gold trees would not have.
NO_PHRASE: tuple[str, ...] = ()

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
    """Scores a span by the gaps at its two ends. A tree's log-odds are the sum of its spans'.

    Each of `labels` is a chain of labels over one span, outermost first.
    """

    FILE: ClassVar = "scorer.safetensors"
    KIND: ClassVar = FileKind("a span scorer", ".safetensors", rb"headsup-scorer")

    def __init__(
        self,
        encoder: EncoderIdentity,
        layers: Sequence[int] | None = None,
        labels: Iterable[Sequence[str]] = (),
        made_from: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.encoder, self.made_from = encoder, made_from or {}
        self.layers = tuple(layers or default_layers(encoder))
        self.labels = [tuple(chain) for chain in labels]
        self.layer_mix = nn.Parameter(torch.zeros(len(self.layers)))
        self.sides = nn.Linear(encoder.width, 2 * _GAP_SIZE)
        self.gap_kinds = nn.Parameter(torch.zeros(3, _GAP_SIZE))
        self.edges = nn.Linear(_GAP_SIZE, 2 * _EDGE_SIZE)
        self.widths = nn.Parameter(torch.zeros(MAX_WHOLE_WORDS + 1))
        self.labeller = _Labeller(encoder.width, len(self.labels)) if self.labels else None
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
        features, decoded = list(map(Features.of, batch)), []
        charts = self(features).double().cpu().numpy()
        for own, chart, spans in zip(features, charts, whole, strict=True):
            nodes = best_nodes(chart[: len(own) + 1, : len(own) + 1], spans)
            decoded.append(self._labelled(own, nodes, spans) if self.labels else nodes)
        return decoded

    def _labelled(self, features: Features, nodes: list[Node], whole: Sequence[Span]) -> list[Node]:
        assert self.labeller is not None
        nodes += [Node(word, word + 1) for word in range(len(features))]
        scores = self.labeller(self.words([features]), [node.span for node in nodes])
        labelled = []
        for node, probabilities in zip(nodes, scores.softmax(-1).tolist(), strict=True):
            needed = node.span in whole or node.span == (0, len(features))
            chain, probability = self._likeliest_phrase(probabilities)
            if probability > 0.5 or needed:
                confidence = node.confidence * (1.0 if needed else probability)
                labelled += [Node(*node.span, label, confidence) for label in chain]
        return labelled

    def _likeliest_phrase(self, probabilities: list[float]) -> tuple[tuple[str, ...], float]:
        """Return the best chain of labels, and the probability that the span is a phrase at all."""
        phrases = {c: p for c, p in zip(self.labels, probabilities, strict=True) if c != NO_PHRASE}
        return max(phrases, key=phrases.__getitem__, default=(PHRASE_LABEL,)), sum(phrases.values())

    def save(self, path: PathLike) -> None:
        record = {
            "encoder": self.encoder.to_dict(),
            "layers": self.layers,
            "labels": self.labels,
            "made_from": self.made_from,
        }
        weights = {name: value.cpu().contiguous() for name, value in self.state_dict().items()}
        metadata = {"headsup": json.dumps(FORMAT.record(record))}
        self.KIND.write(path, safetensors.torch.save(weights, metadata))

    @classmethod
    def load(cls, path: PathLike) -> "SpanScorer":
        with FORMAT.expecting_fields(path), seeded(), safetensors.safe_open(path, "pt") as stored:
            record = FORMAT.checked(path, json.loads(stored.metadata()["headsup"]))
            encoder = EncoderIdentity.from_dict(record["encoder"])
            scorer = cls(encoder, record["layers"], record["labels"], record["made_from"])
            scorer.load_state_dict(safetensors.torch.load_file(path))
        return scorer


class _Labeller(nn.Module):
    """Labels a span by its first and last words, the words beside it, and its mean word."""

    _SIZE = 128

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 5 * self._SIZE)
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(4, self._SIZE), freeze=False)
        self.output = nn.Linear(self._SIZE, labels)
        # Added to the labels' scores, for spans of several words. It is set after training.
        self.prior = nn.Buffer(torch.zeros(labels))

    def forward(
        self, words: Float[Tensor, "words width"], spans: Sequence[Span]
    ) -> Float[Tensor, "spans labels"]:
        start, end = torch.tensor(spans, device=words.device).T
        roles = functional.pad(self.roles(words), (0, 0, 1, 1))
        before, first, last, after, inside = roles.chunk(5, -1)
        running = inside.cumsum(0)
        mean = (running[end] - running[start]) / (end - start)[:, None]
        shape = self.shapes((end - start == 1) + 2 * (end - start == len(words)))
        hidden = before[start] + first[start + 1] + last[end] + after[end + 1] + mean
        return (
            self.output(functional.gelu(hidden + 4 * shape))
            + (end - start > 1)[:, None] * self.prior
        )
