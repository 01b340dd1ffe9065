"""What a network of spans learns from: a piece of a sentence with its tree."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import NamedTuple, Protocol

from ..encoders.devices import quick_arithmetic
from ..encoders.encoder import Encoder
from ..encoders.pieces import Encoded, Piece
from ..models.networks import NO_PHRASE, Chain, Role
from ..trees import GoldTree, Node, Sentence, Span, Tree, is_word, with_punctuation
from ..trees.dialects import category, functions_of
from ..trees.heads import HEAD_TAGS, head_of
from ..trees.relations import ROOT
from ..trees.tree import PHRASE_LABEL, WORD_TAG, span_within, with_function_tags
from .states import StoredPiece, StoredStates

# The relation of a token whose arc is not known, in a tree that has only some.
UNTAUGHT = ""
_RUN = 25
# A chain that is rarer than this, in spans, is learnt as its outermost label.
# So rare a role is not learnt.
_RAREST_CHAIN = 2e-5


class Lesson(Protocol):
    """An example, or the place where one is kept. Its length is its number of tokens."""

    def __len__(self) -> int: ...

    def read(self) -> "Example": ...


@dataclass(frozen=True)
class Example:
    source: Encoded | StoredPiece
    # The tree of the piece's whole sentence: a treebank's, or a teacher's.
    gold: GoldTree
    # The scorer's spans of words, for a labeller that will meet no others. None: all spans.
    brackets: Sequence[Span] | None = None
    # What a span of several leaves is learnt as, where the tree does not bracket it.
    filler: Chain = NO_PHRASE
    # Spans of tokens, with how likely a teacher finds each to be a phrase.
    chances: Sequence[tuple[int, int, float]] = ()
    # False for a tree that has only arcs to teach.
    has_phrases: bool = True

    @classmethod
    def taught(cls, sentence: Sentence, tree: Tree, source: Encoded | None = None) -> "Example":
        is_scored = tuple(map(is_word, sentence.tokens))
        gold = GoldTree(tree, sentence.spaces, is_scored, with_functions=with_function_tags(tree))
        return cls(Encoded(Piece(0, 0, sentence)) if source is None else source, gold)

    @classmethod
    def bracketed(cls, encoded: Encoded, spans: Iterable[Span]) -> "Example":
        """Take a piece as a sentence of its own, with these spans of its words."""
        sentence = encoded.piece.sentence
        tree = with_punctuation(sentence.tokens, sentence.word_positions, starmap(Node, spans))
        return cls.taught(sentence, tree, replace(encoded, piece=Piece(0, 0, sentence)))

    def __len__(self) -> int:
        return len(self.sentence)

    def read(self) -> "Example":
        return self

    @property
    def sentence(self) -> Sentence:
        return self.source.piece.sentence

    @property
    def is_whole(self) -> bool:
        return len(self) == len(self.gold.tree)

    def _within_piece(self, values: Sequence) -> Sequence:
        return values[self.source.piece.start : self.source.piece.start + len(self)]

    @property
    def tags(self) -> Sequence[str]:
        return self._within_piece(self.gold.tree.tags)

    @property
    def leaves(self) -> Sequence[int]:
        """The words, and the marks that the treebank does not call punctuation."""
        if self.brackets is not None:
            return self.sentence.word_positions
        scored = self._within_piece(self.gold.is_scored)
        pairs = enumerate(zip(self.sentence.tokens, scored, strict=True))
        return [at for at, (token, is_scored) in pairs if is_scored or is_word(token)]

    def _over(self, leaves: Sequence[int], tree: Tree) -> Iterator[tuple[Span, Node]]:
        """Yield the nodes that the piece holds whole, each with its span of these leaves."""
        offset, nodes = self.source.piece.start, tree.nodes if self.has_phrases else ()
        if not self.is_whole:
            words = self.gold.sentence.word_positions
            first, after = span_within(words, (offset, offset + len(self)))
            spans = ((node, span_within(words, node.span)) for node in nodes)
            nodes = tuple(node for node, (start, end) in spans if first <= start and end <= after)
        for node in nodes:
            span = span_within(leaves, (node.start - offset, node.end - offset))
            if span[0] < span[1]:
                yield span, node

    def chains(self, leaves: Sequence[int]) -> dict[Span, Chain]:
        """Return the labels over each span. They come outermost first, and each only once."""
        chains: dict[Span, Chain] = {}
        for span, node in self._over(leaves, self.gold.tree):
            if node.label not in chains.get(span, ()):
                chains[span] = (*chains.get(span, ()), node.label)
        return chains

    def roles(self, leaves: Sequence[int]) -> list[tuple[Span, Role]] | None:
        """Return None if its tree does not say which phrases have functions."""
        if self.gold.with_functions is None:
            return None
        return [
            (span, (category(node.label), function))
            for span, node in self._over(leaves, self.gold.with_functions)
            for function in functions_of(node.label)
            if function not in HEAD_TAGS
        ]

    def arcs(self) -> Iterator[tuple[int, int, str]]:
        """Yield each token, its head and its relation, if the piece has both. A root has itself."""
        if (arcs := self.gold.tree.arcs) and arcs.has_relations:
            offset, heads = self.source.piece.start, self._within_piece(arcs.heads)
            relations = self._within_piece(arcs.relations)
            for at, (head, relation) in enumerate(zip(heads, relations, strict=True)):
                if relation == UNTAUGHT:
                    continue
                if head is None:
                    yield at, at, ROOT
                elif 0 <= head - offset < len(heads):
                    yield at, head - offset, relation

    def heads(self) -> list[tuple[int, int, int]]:
        """Return the start, the end and the head of each phrase of several tokens."""
        tree, offset = self.gold.tree, self.source.piece.start
        spans = dict(self._over(range(len(self)), tree) if tree.arcs else ())
        return [
            (start, end, head_of(tree, (start + offset, end + offset)) - offset)
            for start, end in spans
            if end - start > 1
        ]


def encoded_examples(
    encoder: Encoder, gold: Sequence[GoldTree], layers: Sequence[int], folder: Path, progress: bool
) -> list[Example]:
    """Keep the encoder's states in the folder. What is there already is not made again."""
    states = StoredStates(
        encoder=encoder, layers=layers, folder=folder, progress="Encoding" if progress else ""
    )
    with nullcontext() if encoder.int8 else quick_arithmetic(encoder.model.device):
        pieces = states.pieces([tree.sentence for tree in gold])
    return [Example(stored, gold[stored.piece.index]) for stored in pieces]


def is_held_out(index: int, every: int) -> bool:
    """Runs of sentences are held out, as one alone is like its neighbours."""
    return index // _RUN % every == every // 2


def hold_out_runs(
    examples: Sequence[Example], every: int = 20
) -> tuple[list[Example], list[Example]]:
    parts: tuple[list[Example], list[Example]] = [], []
    for example in examples:
        parts[is_held_out(example.source.piece.index, every)].append(example)
    return parts


class Inventory(NamedTuple):
    """The chains of labels, the tags, the roles and the relations that some lessons hold."""

    chains: list[Chain]
    tags: list[str]
    # The tags that are more often on a leaf than not.
    word_tags: list[str]
    roles: list[Role]
    has_heads: bool
    relations: list[str]

    @property
    def has_labels(self) -> bool:
        return self.chains != [(PHRASE_LABEL,)]

    @classmethod
    def of(cls, lessons: Iterable[Lesson]) -> "Inventory":
        chains, every, on_leaves = Counter[Chain](), Counter[str](), Counter[str]()
        roles, relations, has_heads = Counter[Role](), set[str](), False
        for example in (lesson.read() for lesson in lessons):
            leaves, tags = example.leaves, example.tags
            roles.update(role for _, role in example.roles(leaves) or ())
            has_heads |= bool((arcs := example.gold.tree.arcs) and not arcs.has_relations)
            relations.update(relation for _, _, relation in example.arcs())
            chains.update(example.chains(leaves).values())
            every.update(tags)
            on_leaves.update(tags[at] for at in leaves)
        rarest, tags = _RAREST_CHAIN * chains.total(), sorted(every.keys() - {WORD_TAG})
        common = {chain if count > rarest else chain[:1] for chain, count in chains.items()}
        word_tags = [tag for tag in tags if 2 * on_leaves[tag] > every[tag]]
        common_roles = sorted(role for role, count in roles.items() if count > rarest)
        return cls(
            chains=sorted(common),
            tags=tags,
            word_tags=word_tags,
            roles=common_roles,
            has_heads=has_heads,
            relations=sorted(relations - {ROOT}),
        )
