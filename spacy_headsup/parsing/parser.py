"""The parser: it chooses a method, feeds it the encoder's output, and assembles the trees."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, product
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

from ..cues.direction import Direction
from ..encoders.pieces import Encoded, Piece, Source, by_length, cut_into_pieces
from ..errors import ConfigError
from ..evaluation.baselines import split_top_down
from ..models.cues import Cues
from ..models.learned import Learned
from ..trees import Arcs, Node, Sentence, Span, Tree, with_punctuation
from ..trees.cleaning import Cleaned
from ..trees.heads import scored_arcs
from ..trees.tree import WORD_TAG, crosses, in_preorder, span_within
from .alternatives import SpanChances, best_parses, span_chances
from .cued.control import Control
from .decoding import Decoder, Parse
from .method import Method, Needs, Output, Setup

if TYPE_CHECKING:
    from ..encoders.encoder import Encoder

MAX_BEST = 200
# With no encoder, a batch is this large, so that each call of numpy serves many sentences.
_BATCH_TOKENS = 4000


class Decoded(NamedTuple):
    piece: Piece
    parse: Parse
    root_score: float = 0.0


class Analysis(NamedTuple):
    tree: Tree
    # For each of the sentence's pieces, in order.
    chances: Sequence[SpanChances]


@dataclass(frozen=True)
class Parser:
    # Best first. The first that is ready runs, and else the last.
    candidates: Sequence[type[Method]]
    language: str
    learned: Learned
    encoder_giving: Callable[[Output | None], "Encoder"]
    k: int | str = "dynamic"
    labels: bool = False
    direction: Direction | None = None

    def build(self, kind: type[Method]) -> Method:
        encoder = partial(self.encoder_giving, kind.reads)
        return kind(
            Setup(
                language=self.language,
                k=self.k,
                learned=self.learned,
                encoder=encoder,
                labels=self.labels,
                direction=self.direction,
            )
        )

    @cached_property
    def method(self) -> Method:
        for method in map(self.build, self.candidates):
            # A saved parser holds all that it used. A part that ships must not change its method.
            extra_parts = set(method.parts) - set(self.candidates[-1].parts)
            is_new = extra_parts and not any(map(self.learned.get, extra_parts))
            if method.is_ready and not (self.learned.is_saved and is_new):
                break
        return method

    @property
    def encoder(self) -> "Encoder":
        return self.encoder_giving(self.method.reads)

    @property
    def parts(self) -> Learned:
        """All that it has learned, and the shipped parts that its method works with."""
        return self.learned.plus(*self.method.learned)

    @property
    def description(self) -> str:
        name = f"{self.method.name} with labels" if self.labels else self.method.name
        return f"{name}, {self.encoder.name}" if self.method.reads else name

    @property
    def gives_relations(self) -> bool:
        return bool((design := self.method.labelling) and design.relations)

    @property
    def fingerprint(self) -> str | None:
        """Tell the encoder's weights from others, if there is an encoder."""
        return self.encoder.identity.fingerprint if self.method.reads else None

    def control(self, text: Iterable[Sentence]) -> "Parser":
        """Return the no-attention control. If it has no cues, they are counted on this text."""
        control = replace(self, candidates=[Control])
        if control.method.wants_counts:
            return replace(control, learned=self.learned.plus(Cues.count(text)))
        return control

    @cached_property
    def needs(self) -> Needs:
        return self.method.prepare()

    def parse(
        self,
        sentences: Sequence[Sentence],
        whole: Sequence[Sequence[Span]] | None = None,
        min_confidence: float = 0.0,
        source: Source | None = None,
    ) -> list[Tree]:
        """Return the trees. `whole` has each sentence's token spans that must be constituents."""
        return [tree for tree, _ in self.analyse(sentences, whole, min_confidence, source)]

    def analyse(
        self,
        sentences: Sequence[Sentence],
        whole: Sequence[Sequence[Span]] | None = None,
        min_confidence: float = 0.0,
        source: Source | None = None,
    ) -> list[Analysis]:
        """Also return the spans' chances."""
        tasks = _Task.for_sentences(sentences, whole)
        decoded: list[list[Decoded]] = [[] for _ in tasks]
        chances: list[list[SpanChances]] = [[] for _ in tasks]
        for pieces, decoder in self._decoders(tasks, source):
            found = zip(pieces, decoder.parses(), span_chances(decoder), strict=True)
            for at, (piece, parse, (leaves, table)) in enumerate(found):
                decoded[piece.index].append(Decoded(piece, parse, decoder.root_score(at)))
                chances[piece.index].append(
                    SpanChances(tasks[piece.index].placed(piece, leaves), table)
                )
        return [
            Analysis(task.tree(parts, min_confidence), sorted(tables))
            for task, parts, tables in zip(tasks, decoded, chances, strict=True)
        ]

    def best_trees(
        self,
        sentences: Sequence[Sentence],
        k: int,
        whole: Sequence[Sequence[Span]] | None = None,
        min_confidence: float = 0.0,
        source: Source | None = None,
    ) -> list[list[tuple[Tree, float]]]:
        """Return each sentence's parse and its next best trees, with their probabilities."""
        check_best(k)
        tasks = _Task.for_sentences(sentences, whole)
        ranked: list[list[tuple[list[Decoded], float]]] = [[([], 1.0)] for _ in tasks]
        for pieces, decoder in self._decoders(tasks, source):
            for at, (piece, parses) in enumerate(zip(pieces, best_parses(decoder, k), strict=True)):
                earlier, root_score = ranked[piece.index], decoder.root_score(at)
                later = [(Decoded(piece, parse, root_score), chance) for parse, chance in parses]
                pairs = heapq.nlargest(k, product(earlier, later), lambda p: p[0][1] * p[1][1])
                ranked[piece.index] = [([*a, b], p * q) for (a, p), (b, q) in pairs]
        found = []
        for task, candidates in zip(tasks, ranked, strict=True):
            distinct: dict[object, tuple[Tree, float]] = {}
            # They may differ only in nodes that are dropped.
            for decoded, probability in candidates:
                tree = task.tree(decoded, min_confidence)
                distinct.setdefault(tuple(node[:3] for node in tree.nodes), (tree, probability))
            found.append(list(distinct.values()))
        return found

    def _decoders(
        self, tasks: Sequence["_Task"], source: Source | None
    ) -> Iterator[tuple[list[Piece], Decoder]]:
        sentences = [task.cleaned.sentence for task in tasks]
        batches: Iterable[list[Encoded]]
        if any(self.needs):
            batches = (source or self.encoder).read(sentences, *self.needs)
        else:
            batches = by_length(
                map(Encoded, cut_into_pieces(sentences)),
                most=_BATCH_TOKENS,
                most_padding=_BATCH_TOKENS // 10,
            )
        for batch in filter(None, batches):
            pieces = [encoded.piece for encoded in batch]
            spans = [tasks[piece.index].whole_in(piece) for piece in pieces]
            scores = self.method.scores(batch, spans)
            yield pieces, Decoder(scores, [piece.sentence for piece in pieces], spans)


def check_best(k: int) -> None:
    if not (isinstance(k, Integral) and 1 <= k <= MAX_BEST):
        raise ConfigError(f"Ask for a whole number of trees from 1 to {MAX_BEST}, not {k!r}.")


class _Task(NamedTuple):
    """A sentence as it is read, and the spans of the user's tokens that must be constituents."""

    cleaned: Cleaned
    whole: Sequence[Span]

    @classmethod
    def for_sentences(
        cls, sentences: Sequence[Sentence], whole: Sequence[Sequence[Span]] | None
    ) -> list["_Task"]:
        pairs = zip(sentences, whole or [()] * len(sentences), strict=True)
        return [cls(Cleaned.of(sentence), _compatible(spans)) for sentence, spans in pairs]

    def placed(self, piece: Piece, places: Sequence[int]) -> Sequence[int]:
        """Return where some of a piece's tokens stand among the user's."""
        if not (piece.start or self.cleaned.is_changed):
            return list(places)
        positions = self.cleaned.positions or range(len(self.cleaned.original))
        return [positions[piece.start + at] for at in places]

    def whole_in(self, piece: Piece) -> list[Span]:
        words = self.placed(piece, piece.sentence.word_positions) if self.whole else ()
        return [(a, b) for a, b in (span_within(words, span) for span in self.whole) if b - a > 1]

    def tree(self, decoded: list[Decoded], min_confidence: float) -> Tree:
        tree = self.cleaned.restored(_assembled(self.cleaned.sentence, decoded))
        return _finished(tree, self.whole, min_confidence)


def assemble_trees(
    sentences: Sequence[Sentence], parses: Iterable[tuple[Piece, Parse]]
) -> list[Tree]:
    """Join each sentence's pieces, and put the punctuation back."""
    by_sentence: list[list[Decoded]] = [[] for _ in sentences]
    for piece, parse in parses:
        by_sentence[piece.index].append(Decoded(piece, parse))
    return list(map(_assembled, sentences, by_sentence))


def _assembled(sentence: Sentence, decoded: list[Decoded]) -> Tree:
    decoded.sort(key=lambda part: part.piece.start)
    if decoded and isinstance(first := decoded[0].parse, Tree) and len(first) == len(sentence):
        return first
    if trees := {piece.start: parse for piece, parse, _ in decoded if isinstance(parse, Tree)}:
        return _under_one_root(
            sentence, trees, max(decoded, key=lambda part: part.root_score).piece
        )
    nodes = _joined([(piece, parse) for piece, parse, _ in decoded if not isinstance(parse, Tree)])
    return with_punctuation(sentence.tokens, sentence.word_positions, nodes)


def _under_one_root(sentence: Sentence, trees: Mapping[int, Tree], main: Piece) -> Tree:
    """The trees are given by their offsets. The root of the main piece's arcs is the sentence's."""
    first = trees[min(trees)]
    nodes, tags = [Node(0, len(sentence), first.nodes[0].label)], [WORD_TAG] * len(sentence)
    for offset, tree in trees.items():
        moved = [n._replace(start=n.start + offset, end=n.end + offset) for n in tree.nodes]
        # No method vouches for the place of a cut.
        nodes += [
            node._replace(confidence=0.0) if node.span == moved[0].span else node for node in moved
        ]
        tags[offset : offset + len(tree)] = tree.tags
    arcs = None
    if pieces := {offset: tree.arcs for offset, tree in trees.items() if tree.arcs}:
        arcs = Arcs.joined(len(sentence), pieces, main.start + pieces[main.start].heads.index(None))
    return Tree(tokens=sentence.tokens, nodes=tuple(nodes), tags=tuple(tags), arcs=arcs)


def _joined(decoded: Sequence[tuple[Piece, Sequence[Node]]]) -> Sequence[Node]:
    if len(decoded) == 1:
        return decoded[0][1]
    edges = [0, *accumulate(len(piece.sentence.word_positions) for piece, _ in decoded)]
    # Pieces come from cutting in half, so they are joined in halves. No method vouches for that.
    joins = split_top_down(len(decoded), lambda first, last: (first + last) // 2)
    nodes = [Node(edges[a], edges[b], confidence=float(b - a == len(decoded))) for a, b in joins]
    for offset, (_, inner) in zip(edges, decoded, strict=False):
        nodes += [node._replace(start=node.start + offset, end=node.end + offset) for node in inner]
    return nodes


def _compatible(spans: Iterable[Span]) -> list[Span]:
    """Keep the spans of several tokens, and of two that cross, the first."""
    kept: list[Span] = []
    for span in spans:
        if span[1] - span[0] > 1 and span not in kept and not any(crosses(span, k) for k in kept):
            kept.append(span)
    return kept


def _likest(tree: Tree, span: Span) -> Node:
    return min(tree.nodes, key=lambda node: abs(node.start - span[0]) + abs(node.end - span[1]))


def _finished(tree: Tree, whole: Sequence[Span], min_confidence: float) -> Tree:
    """Drop doubtful nodes, and add the whole spans that punctuation or a cut has broken."""
    if not whole and not min_confidence:
        return tree
    nodes = [
        node._replace(confidence=1.0) if node.span in whole else node
        for node in tree.nodes
        if not any(crosses(node.span, span) for span in whole)
    ]
    present = {node.span for node in nodes}
    likest = {span: _likest(tree, span) for span in whole if span not in present}
    nodes += [Node(*span, like.label, 1.0, like.functions) for span, like in likest.items()]
    # Confidence is stored to three places, and some configs read 0.831 as a little more.
    sure = [n for n in nodes[1:] if round(n.confidence, 3) >= round(min_confidence, 9)]
    tree = replace(tree, nodes=in_preorder([nodes[0], *sure]))
    if tree.arcs and not tree.arcs.has_relations:  # They only say which word heads each phrase.
        return replace(tree, arcs=scored_arcs(tree, [-depth for depth in tree.arcs.depths]))
    return tree
