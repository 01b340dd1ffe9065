"""The one decoder: from any method's scores to trees. `alternatives` goes on past the best."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, repeat, starmap
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ..charts.cky import Chart, best_trees, uncrossed_best
from ..charts.spanning import FORBIDDEN, best_heads
from ..models.networks import Chain, LabellerDesign, SmallDesign
from ..trees import Arcs, Node, Sentence, Span, Tree
from ..trees.heads import scored_arcs, with_roles_of_arcs
from ..trees.punctuation import with_tagged_punctuation
from ..trees.relations import ROOT
from ..trees.tree import PHRASE_LABEL, NodeRow, as_nodes, crossing_chart, span_within

# More than any one span can score, so that a span with this bonus is in every tree.
FORCED = 1e4
# A span that is less likely than this is in no flat tree, and is not worth calibrating.
LEAST_CHANCE = 1e-4

# The nodes over a piece's words or, from a method that gives tags, the tree over all its tokens.
Parse = Sequence[Node] | Tree
# For each piece, the spans of its words that must be nodes.
Whole = Sequence[Iterable[Span]]


class Spans(NamedTuple):
    """Spans of leaves, each in one of a batch's pieces. It can index the batch's charts."""

    pieces: Int[np.ndarray, " spans"]
    starts: Int[np.ndarray, " spans"]
    ends: Int[np.ndarray, " spans"]

    @classmethod
    def of(cls, by_piece: Iterable[Iterable[Span]]) -> "Spans":
        rows = [(piece, *span) for piece, spans in enumerate(by_piece) for span in spans]
        return cls(*np.array(rows, np.intp).reshape(-1, 3).T)

    def select(self, which: np.ndarray) -> "Spans":
        return Spans(*(column[which] for column in self))


class Labels(NamedTuple):
    """A row for each node. Those of one span follow each other, outermost first."""

    spans: Int[np.ndarray, " nodes"]
    names: Sequence[str]
    confidences: Float[np.ndarray, " nodes"]
    # What they were chosen from. A row need not add up to 1.
    chains: Sequence[Chain]
    chances: Float[np.ndarray, "spans chains"]
    # The functions that a span has, if it has this label.
    functions: Mapping[tuple[int, str], tuple[str, ...]]


class Attachments(NamedTuple):
    """What a method says of the arcs."""

    # A token's score for itself is that for being the root. The padding is not read.
    scores: Float[np.ndarray, "pieces tokens heads"]
    # It numbers the relations, given how many places after each token its head lies.
    relate: Callable[[Int[np.ndarray, " all_tokens"]], Int[np.ndarray, " all_tokens"]]
    # That of the network: it names the relations, and says whether roles follow from them.
    design: LabellerDesign | SmallDesign


@dataclass(frozen=True)
class Scores:
    """What a method says of a batch of pieces."""

    # How likely each span of the leaves is to be a phrase. The padding is not read.
    phrases: Float[np.ndarray, "pieces gaps gaps"]
    # It labels the chosen spans, given how likely each is. Without one, the trees are binary.
    labeller: Callable[[Spans, Float[np.ndarray, " spans"]], Labels] | None = None
    tags: Sequence[Sequence[str]] | None = None
    # The places of the tokens that are bracketed. By default those are the words.
    leaves: Sequence[Sequence[int]] | None = None
    # What the parse goes by in place of `phrases`, where a method has chosen brackets already.
    preferred: Float[np.ndarray, "pieces gaps gaps"] | None = None
    # The line that makes `phrases` as sure as held-out trees bear out. It changes no parse.
    calibration: Sequence[float] | None = None
    # A score for each token. A phrase's head is its word with the highest.
    head_scores: Sequence[Sequence[float]] | None = None
    attachments: Attachments | None = None
    # A flat tree gains only by the spans that are likelier than this.
    least_chance: float = 0.5

    @classmethod
    def of(cls, charts: Sequence[Chart]) -> "Scores":
        return cls(stacked(charts))


def stacked(charts: Sequence[Chart]) -> Float[np.ndarray, "pieces gaps gaps"]:
    padded = np.zeros((len(charts), *2 * [max(map(len, charts))]))
    for row, chart in zip(padded, charts, strict=True):
        row[: len(chart), : len(chart)] = chart
    return padded


def holding(log_odds: Chart, whole: Iterable[Span]) -> Chart:
    """Return log-odds under which every tree has the `whole` spans."""
    forced = log_odds.copy()
    for span in whole:
        forced[span] += FORCED
    return forced


@dataclass(frozen=True)
class Decoder:
    """A batch's scores, with the spans that every tree must have."""

    scores: Scores
    sentences: Sequence[Sentence]
    whole: Whole

    @cached_property
    def leaves(self) -> Sequence[Sequence[int]]:
        return self.scores.leaves or [sentence.word_positions for sentence in self.sentences]

    @cached_property
    def sizes(self) -> list[int]:
        return list(map(len, self.leaves))

    @cached_property
    def _whole(self) -> Spans:
        return Spans.of(
            [_over_leaves(sentence, leaves, span) for span in spans]
            for sentence, leaves, spans in zip(self.sentences, self.leaves, self.whole, strict=True)
        )

    @cached_property
    def needed(self) -> Spans:
        roots = Spans.of([(0, size)] for size in self.sizes)
        return Spans(*np.hstack([roots, self._whole]))

    @cached_property
    def _gains(self) -> Float[np.ndarray, "pieces gaps gaps"]:
        scores = self.scores
        gains = (scores.phrases if scores.preferred is None else scores.preferred).astype(float)
        gains[self.needed] = FORCED
        return gains

    @cached_property
    def chosen(self) -> Spans:
        """The spans of the trees that have the most correct ones in expectation."""
        if self.scores.labeller:
            return _flat(self._gains, self.sizes, self.scores.least_chance)
        return Spans.of(best_trees(self._gains, self.sizes))

    def parses(self) -> list[Parse]:
        spans, chances = self.chosen, np.minimum(self._gains[self.chosen], 1)
        functions: Iterable[Any]
        if self.scores.labeller:
            labels = self.scores.labeller(spans, chances)
            spans, names, chances = spans.select(labels.spans), labels.names, labels.confidences
            nodes_named = zip(labels.spans.tolist(), names, strict=True)
            functions = map(labels.functions.get, nodes_named, repeat(()))
        else:
            names, functions = [PHRASE_LABEL] * len(chances), repeat(())
        edges = spans.starts.tolist(), spans.ends.tolist()
        rows = zip(*edges, names, chances.tolist(), functions, strict=False)
        nodes = cut_into(list(rows), np.bincount(spans.pieces, minlength=len(self.sizes)))
        return list(starmap(self.parse_of, enumerate(nodes)))

    def parse_of(self, piece: int, nodes: Sequence[NodeRow]) -> Parse:
        if (tags := self.scores.tags) is None:
            return list(as_nodes(nodes))
        tokens = self.sentences[piece].tokens
        attachments = self.scores.attachments
        arcs = self.arcs[piece] if attachments else None
        tree = with_tagged_punctuation(tokens, self.leaves[piece], nodes, tags[piece], arcs)
        if attachments:
            if attachments.design.has_roles_of_arcs:
                return with_roles_of_arcs(tree, {role for _, role in attachments.design.roles})
            return tree
        heads = self.scores.head_scores
        return replace(tree, arcs=scored_arcs(tree, heads[piece])) if heads else tree

    @cached_property
    def arcs(self) -> list[Arcs]:
        """Each piece's best tree, of those in which nothing depends on punctuation."""
        assert self.scores.attachments is not None
        scores, relate, design = self.scores.attachments
        lengths, places = np.array(list(map(len, self.sentences))), np.arange(scores.shape[1])
        costs = np.full((len(scores), 1, len(places)), FORBIDDEN, scores.dtype)
        pieces = np.repeat(np.arange(len(scores)), self.sizes)
        costs[pieces, 0, np.fromiter(chain.from_iterable(self.leaves), int)] = 0
        heads, is_token = best_heads(scores + costs, lengths), places < lengths[:, None]
        offsets = (heads - places)[is_token]
        names = np.array([*design.relations, ROOT], object)
        named = names[np.where(offsets == 0, -1, relate(offsets))]
        rooted = heads[is_token].astype(object)
        rooted[offsets == 0] = None
        columns = (map(tuple, cut_into(column, lengths)) for column in (rooted, named))
        return list(map(Arcs, *columns))

    def root_score(self, piece: int) -> float:
        """Of a long sentence's pieces, the first with the highest has the root."""
        if self.scores.attachments:  # A whole clause goes before a list or a fragment.
            arcs = self.arcs[piece]
            root, pairs = arcs.heads.index(None), zip(arcs.heads, arcs.relations, strict=True)
            return any(head == root and name.startswith("nsubj") for head, name in pairs)
        if not (heads := self.scores.head_scores):
            return 0.0
        return max(heads[piece][at] for at in self.sentences[piece].word_positions)

    @cached_property
    def chances(self) -> Float[np.ndarray, "pieces gaps gaps"]:
        """How likely each span is to be a phrase, given those that must be."""
        chances = self.scores.phrases.copy()
        if self.scores.calibration:
            is_possible = chances > LEAST_CHANCE
            chances[is_possible] = calibrated(chances[is_possible], *self.scores.calibration)
        for piece, *span in zip(*self._whole, strict=True):
            chances[piece, crossing_chart(len(chances[0]) - 1, [tuple(span)])] = 0
        if not self.scores.labeller:  # Every binary tree has each of its leaves.
            leaves = np.arange(len(chances[0]) - 1)
            chances[:, leaves, leaves + 1] = 1
        chances[self.needed] = 1
        return chances

    def likely(self, least: float) -> Spans:
        return spans_where(self.chances >= least, self.sizes)


def decode(scores: Scores, sentences: Sequence[Sentence], whole: Whole) -> Sequence[Parse]:
    return Decoder(scores, sentences, whole).parses()


def cut_into(values: list[Any] | np.ndarray, sizes: Int[np.ndarray, " parts"]) -> list[list[Any]]:
    listed = values if isinstance(values, list) else values.tolist()
    return [listed[first:after] for first, after in pairwise([0, *sizes.cumsum().tolist()])]


def spans_where(is_wanted: np.ndarray, sizes: Sequence[int] | np.ndarray) -> Spans:
    cells = Spans(*np.unravel_index(np.flatnonzero(is_wanted), is_wanted.shape))
    ends_in_piece = cells.ends <= np.array(sizes)[cells.pieces]
    return cells.select((cells.starts < cells.ends) & ends_in_piece)


def _flat(
    chances: Float[np.ndarray, "pieces gaps gaps"], sizes: Sequence[int], least: float
) -> Spans:
    likely = spans_where(chances > least, sizes)
    is_kept = uncrossed_best(*likely, chances[likely] - least)
    in_preorder = np.lexsort((-likely.ends, likely.starts, likely.pieces))
    return likely.select(in_preorder[is_kept[in_preorder]])


def _over_leaves(sentence: Sentence, leaves: Sequence[int], words: Span) -> Span:
    first, last = (sentence.word_positions[at] for at in (words[0], words[1] - 1))
    return span_within(leaves, (first, last + 1))


def log_odds(chances: Float[np.ndarray, " nodes"]) -> Float[np.ndarray, " nodes"]:
    bounded = chances.clip(1e-6, 1 - 1e-6)
    return np.log(bounded / (1 - bounded))


def calibrated(
    chances: Float[np.ndarray, " nodes"], slope: float, intercept: float
) -> Float[np.ndarray, " nodes"]:
    return 1 / (1 + np.exp(-slope * log_odds(chances) - intercept))
