"""The span scorer: a small network on a frozen encoder's hidden states."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import safetensors
import safetensors.torch
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...encoders.pieces import MAX_WHOLE_WORDS
from ...errors import InputError
from ...io.files import PathLike, check_version, expecting_fields, write_bytes
from ...trees import Node, Span
from ...trees.tree import PHRASE_LABEL
from ..cued.counts import classify_gaps
from ..cued.cues import Chart
from ..decoding import best_nodes

FORMAT, VERSION = "headsup-scorer", 1

# The label of a span that only makes the tree binary, and that the gold trees would not have.
NO_PHRASE: tuple[str, ...] = ()

_GAP_SIZE, _EDGE_SIZE, _DROPOUT = 256, 128, 0.3
_BATCH_SIZE = 32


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
    def of(cls, observation: Observation) -> "Features":
        breaks, joins = classify_gaps(observation.sentence)
        positions = torch.tensor(observation.sentence.word_positions)
        return cls(observation.states, positions, torch.from_numpy(breaks + 2 * joins))

    def __len__(self) -> int:
        return len(self.word_positions)

    @property
    def states(self) -> Float[Tensor, "words layers width"]:
        return self.token_states[self.word_positions]


class SpanScorer(nn.Module):
    """Scores a span by the gaps at its two ends. A tree's log-odds are the sum of its spans'.

    Each of `labels` is a chain of labels over one span, outermost first.
    """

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

    @property
    def is_as_shipped(self) -> bool:
        return "script" in self.made_from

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
    def in_batches(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        """Add the span scores. It is quicker than `chart` when neighbours are of like length."""
        remaining = iter(observations)
        while batch := list(islice(remaining, _BATCH_SIZE)):
            charts = self(list(map(Features.of, batch))).double().cpu().numpy()
            for observation, chart in zip(batch, charts, strict=True):
                size = len(observation.sentence.word_positions) + 1
                yield replace(observation, span_scores=chart[:size, :size])

    @torch.no_grad()
    def decode(self, observation: Observation, whole: Sequence[Span] = ()) -> list[Node]:
        scores = observation.span_scores
        nodes = best_nodes(
            self.chart(Features.of(observation)) if scores is None else scores, whole
        )
        return nodes if self.labeller is None else self._labelled(observation, nodes, whole)

    def _labelled(
        self, observation: Observation, nodes: list[Node], whole: Sequence[Span]
    ) -> list[Node]:
        assert self.labeller is not None
        features = Features.of(observation)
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
            "format": FORMAT,
            "version": VERSION,
            "encoder": self.encoder.to_dict(),
            "layers": self.layers,
            "labels": self.labels,
            "made_from": self.made_from,
        }
        weights = {name: value.cpu().contiguous() for name, value in self.state_dict().items()}
        write_bytes(path, safetensors.torch.save(weights, {"headsup": json.dumps(record)}))

    @classmethod
    def load(cls, path: PathLike) -> "SpanScorer":
        try:
            with expecting_fields(path, FORMAT), safetensors.safe_open(path, "pt") as stored:
                record = json.loads(stored.metadata()["headsup"])
                check_version(path, record, FORMAT, VERSION)
                encoder = EncoderIdentity.from_dict(record["encoder"])
                with torch.random.fork_rng():
                    scorer = cls(encoder, record["layers"], record["labels"], record["made_from"])
                scorer.load_state_dict(safetensors.torch.load_file(path))
                return scorer
        except safetensors.SafetensorError as error:
            raise InputError(path, f"this {FORMAT} file is damaged ({error}).") from error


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
