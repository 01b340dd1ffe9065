"""The span scorer: a small network on a frozen encoder's hidden states."""

from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...charts.cky import Chart
from ...charts.headed import ARC_LIMIT, headed_marginals
from ...cues.counts import classify_gaps
from ...encoders.pieces import MAX_WHOLE_WORDS, Encoded
from ...models.networks import ScorerDesign, ScorerModel
from ...trees import Sentence
from ..decoding import Decoder, Scores, Whole, holding
from ..network import Network

_GAP_SIZE, _EDGE_SIZE, _DROPOUT = 256, 128, 0.3
_ARC_SCALE = 2 * _EDGE_SIZE**0.5


class SpanScorer(Network[ScorerModel]):
    """Scores a span by the gaps at its two ends, and a dependency by its two words.

    Nobody says which words are heads: they are summed out. Pairs of words are more alike across
    languages than gaps are, so they help most in a language that it has not learnt.
    """

    MODEL = ScorerModel
    design: ScorerDesign

    def __init__(self, design: ScorerDesign) -> None:
        super().__init__()
        self.design, encoder = design, design.encoder
        self.layer_mix = nn.Parameter(torch.zeros(len(design.layers)))
        self.sides = nn.Linear(encoder.width, 2 * _GAP_SIZE)
        self.gap_kinds = nn.Parameter(torch.zeros(3, _GAP_SIZE))
        self.edges = nn.Linear(_GAP_SIZE, 2 * _EDGE_SIZE)
        self.widths = nn.Parameter(torch.zeros(MAX_WHOLE_WORDS + 1))
        self.as_dependent = nn.Linear(encoder.width, _EDGE_SIZE)
        self.as_head = nn.Linear(encoder.width, _EDGE_SIZE)
        self.distances = nn.Parameter(torch.zeros(2 * MAX_WHOLE_WORDS + 1))

    def words(self, batch: Sequence[Encoded]) -> Float[Tensor, "all_words width"]:
        states = torch.cat([word_states(encoded, self.design.layers) for encoded in batch])
        states = states.to(self.layer_mix)
        normalised = functional.layer_norm(states, states.shape[-1:])
        mixed = torch.einsum("wld,l->wd", normalised, self.layer_mix.softmax(0))
        return functional.dropout(mixed, _DROPOUT, self.training)

    def forward(
        self, batch: Sequence[Encoded]
    ) -> tuple[Float[Tensor, "batch starts ends"], Float[Tensor, "batch dependents heads"]]:
        words, sentences = self.words(batch), [encoded.piece.sentence for encoded in batch]
        lengths = [len(sentence.word_positions) for sentence in sentences]

        def padded(projection: nn.Module) -> Tensor:
            return nn.utils.rnn.pad_sequence(list(projection(words).split(lengths)), True)

        as_left, as_right = padded(self.sides).chunk(2, -1)
        kinds = nn.utils.rnn.pad_sequence(list(map(_gap_kinds, sentences)), batch_first=True)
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
    def chances(self, batch: Sequence[Encoded], whole: Whole | None = None) -> list[Chart]:
        """Return how likely each span is, among the trees that have the `whole` ones."""
        spans, arcs = (scores.double().cpu().numpy() for scores in self(batch))
        found = []
        for row, (encoded, kept) in enumerate(zip(batch, whole or [()] * len(batch), strict=True)):
            words = len(encoded.piece.sentence.word_positions)
            forced = holding(spans[row, : words + 1, : words + 1], kept)
            found.append(headed_marginals(forced, arcs[row, :words, :words])[0])
        return found

    def decoder(self, batch: Sequence[Encoded], whole: Whole) -> Decoder:
        sentences = [encoded.piece.sentence for encoded in batch]
        return Decoder(Scores.of(self.chances(batch, whole)), sentences, whole)


def word_states(encoded: Encoded, layers: Sequence[int]) -> Float[Tensor, "words layers width"]:
    return encoded.with_layers(layers).states[list(encoded.piece.sentence.word_positions)]


def _gap_kinds(sentence: Sentence) -> Int[Tensor, " words+1"]:
    """Return 0 for a plain gap, 1 for a break and 2 for a join."""
    breaks, joins = classify_gaps(sentence)
    return torch.from_numpy(breaks + 2 * joins)


def _looked_up(table: Float[Tensor, " rows"], indices: Tensor) -> Tensor:
    # Plain indexing would sum its gradients in no fixed order.
    return functional.embedding(indices, table[:, None])[..., 0]
