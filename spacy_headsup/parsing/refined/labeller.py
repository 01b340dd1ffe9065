"""The labeller: a small network on an encoder's states, which gives labels, tags and arcs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ...encoders.pieces import Encoded
from ...models.networks import LabellerDesign, LabellerModel
from ...trees import Sentence
from ..attaching import arc_scorer
from ..decoding import (
    Attachments,
    Decoder,
    Labels,
    Scores,
    Spans,
    calibrated,
    cut_into,
    spans_where,
)
from ..labelling import Chains, shape_of, tagged_leaves
from ..network import Network, Padding, head_scorer, on_device, sparse_output
from .context import BothWays, in_context

SPAN_PARTS = 7
_INPUT_DROPOUT, _DROPOUT = 0.15, 0.25
_LEAST_BRACKET = 0.002


class Labeller(Network[LabellerModel]):
    MODEL = LabellerModel
    design: LabellerDesign

    def __init__(self, design: LabellerDesign) -> None:
        super().__init__()
        self.design, size = design, len(design.layers) * design.encoder.width
        self.projection: nn.Module = nn.Identity()
        if design.context_layers:
            self.projection, size = nn.Linear(size, design.context_size), design.context_size
        self.context = nn.ModuleList(BothWays(size, _DROPOUT) for _ in range(design.context_layers))
        self.roles = nn.Linear(size, SPAN_PARTS * design.span_size)
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(4, design.span_size), freeze=False)
        self.output = nn.Linear(design.span_size, len(design.chains))
        if design.context_layers:  # It learns from all spans, and hardly any is a phrase.
            self.output.bias.data[0] = 6
        self.tagger = nn.Linear(size, len(design.tags)) if design.tags else None
        self.functions = sparse_output(design.span_size, len(design.roles))
        self.heads = head_scorer(size, design.has_heads)
        self.arcs = arc_scorer(size, design.span_size, len(design.relations))
        # Added to the chains' scores, for spans of several leaves. It is set after training.
        self.prior = nn.Buffer(torch.zeros(len(design.chains)))
        self._chains = Chains(design.chains[1:], design.roles)

    def rounded(self, name: str, weights: Tensor) -> Tensor:
        return weights.half()

    def states_of(self, batch: Sequence[Encoded]) -> Float[Tensor, "all_tokens layers width"]:
        states = torch.cat([encoded.with_layers(self.design.layers).states for encoded in batch])
        return states.to(self.prior)

    def forward(
        self, states: Float[Tensor, "all_tokens layers width"], padding: Padding
    ) -> Float[Tensor, "all_tokens size"]:
        """Return a vector for each token, which knows its whole piece."""
        inputs = functional.layer_norm(states, states.shape[-1:])
        if self.training:  # One mask for all of a token's layers is quicker to draw.
            inputs = inputs * functional.dropout(torch.ones_like(inputs[:, :1]), _INPUT_DROPOUT)
        vectors = self.projection(inputs.flatten(1))
        if not self.context:
            return vectors
        vectors = padding.removed(in_context(self.context, padding.added(vectors), padding.lengths))
        return functional.dropout(vectors, _DROPOUT / 2, self.training)

    def span_vectors(
        self,
        leaves: Float[Tensor, "all_leaves size"],
        lengths: Int[np.ndarray, " pieces"],
        spans: Spans,
    ) -> Float[Tensor, "spans span_size"]:
        """A span is known by its first and last leaves, those beside it, and its mean leaf."""
        roles = Padding(lengths, leaves).added(self.roles(leaves).float())
        padded = functional.pad(roles, (0, 0, 1, 1))
        before, first, last, after, inside, opening, closing = padded.chunk(SPAN_PARTS, -1)
        rows, start, end = (on_device(column, leaves) for column in spans)

        def at(gaps: Float[Tensor, "batch gaps size"], gap: Tensor) -> Tensor:
            return gaps.flatten(0, 1).index_select(0, rows * gaps.shape[1] + gap)

        width, running = end - start, inside[:, :-1].cumsum(1)
        shapes = on_device(shape_of(spans.ends - spans.starts, lengths[spans.pieces]), leaves)
        hidden = (
            at(before[:, :-1] + first[:, 1:], start)
            + at(last[:, :-1] + after[:, 1:], end)
            + (at(running, end) - at(running, start)) / width[:, None]
            + at(opening[:, 1:], start) * at(closing[:, :-1], end)
            + functional.embedding(shapes, 4 * self.shapes.weight)
        )
        return functional.gelu(hidden)

    def chain_scores(
        self, hidden: Float[Tensor, "spans span_size"], spans: Spans
    ) -> Float[Tensor, "spans chains"]:
        is_wide = on_device(spans.ends - spans.starts > 1, hidden)
        return self.output(hidden).float() + is_wide[:, None] * self.prior

    def scores(self, batch: Sequence[Encoded], brackets: Decoder | None = None) -> Scores:
        """Where a binary tree's `brackets` are given, it only says which of them are phrases."""
        sentences = [encoded.piece.sentence for encoded in batch]
        return self.scores_from(self.states_of(batch), sentences, brackets)

    @torch.no_grad()
    def scores_from(
        self,
        states: Float[Tensor, "all_tokens layers width"],
        sentences: Sequence[Sentence],
        brackets: Decoder | None = None,
    ) -> Scores:
        design, padding = self.design, Padding(list(map(len, sentences)), states)
        vectors, tokens, tags = self(states, padding), padding.lengths, None
        leaves: list[Sequence[int]] = [sentence.word_positions for sentence in sentences]
        if self.tagger is not None:
            best = self.tagger(vectors).argmax(-1).cpu().numpy()
            tags = cut_into(np.array(design.tags, object)[best], tokens)
            if brackets is None:
                leaves = list(map(tagged_leaves, sentences, tags, repeat(design.word_tags)))
        sizes = np.array(list(map(len, leaves)))
        shape = len(sizes), *2 * [sizes.max() + 1]
        if brackets:
            spans = Spans(*np.hstack([brackets.likely(_LEAST_BRACKET), brackets.chosen]))
            spans = Spans(*np.unique(spans, axis=1))
        else:
            spans = spans_where(np.ones(shape, bool), sizes)
        places = np.repeat(tokens.cumsum() - tokens, sizes) + np.fromiter(chain(*leaves), int)
        hidden = self.span_vectors(vectors[on_device(places, vectors)], sizes, spans)
        chances = self.chain_scores(hidden, spans).softmax(-1)
        phrases, rows = np.zeros(shape), np.zeros(shape, int)
        support = np.minimum(brackets.chances, 1) if brackets else np.ones(shape)
        phrases[spans], rows[spans] = 1 - chances[:, 0].cpu().numpy(), np.arange(len(chances))

        @torch.no_grad()
        def labeller(chosen: Spans, is_phrase: Float[np.ndarray, " spans"]) -> Labels:
            picked = on_device(rows[chosen], hidden)
            odds = self.functions(hidden[picked]).cpu().numpy() if self.functions else None
            labels = self._chains.best(chances[picked, 1:].cpu().numpy(), odds)
            if design.calibration is None:
                return labels._replace(confidences=(support[chosen] * is_phrase)[labels.spans])
            return labels._replace(confidences=calibrated(labels.confidences, *design.calibration))

        heads = cut_into(self.heads(vectors)[:, 0].tolist(), tokens) if self.heads else None
        scores = Scores(
            phrases=phrases,
            labeller=labeller,
            tags=tags,
            leaves=leaves,
            head_scores=heads,
            attachments=self._attachments(vectors, padding),
            least_chance=design.least_chance,
        )
        if not brackets:
            return replace(scores, calibration=design.calibration)
        is_bracket = np.eye(shape[1], k=1) + np.zeros(shape)
        is_bracket[brackets.chosen] = 1
        is_phrase = calibrated(phrases, *design.calibration or (1, 0)) * (phrases > 0)
        return replace(scores, phrases=support * is_phrase, preferred=is_bracket * phrases)

    def _attachments(
        self, vectors: Float[Tensor, "all_tokens size"], padding: Padding
    ) -> Attachments | None:
        if (arcs := self.arcs) is None:
            return None

        @torch.no_grad()
        def relate(offsets: Int[np.ndarray, " all_tokens"]) -> Int[np.ndarray, " all_tokens"]:
            return arcs.relation_scores(vectors, offsets).argmax(-1).cpu().numpy()

        return Attachments(arcs(padding.added(vectors)).cpu().numpy(), relate, self.design)
