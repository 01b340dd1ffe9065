"""The stored form of trees: one SpanGroup, in preorder. docs/reference.md describes it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span, SpanGroup

from ...trees import Node, Tree
from ...trees.tree import WORD_TAG
from .groups import GroupFormat, StoredSentence

DEFAULT_KEY = "constituents"
TREES = GroupFormat("headsup:1:root:", "kb_id_", "trees", "headsup_parser")

CHANCES = "headsup:1:probabilities"
_PHRASE, _TAG = "headsup:1:phrase:", "headsup:1:tag"
_CONFIDENCES = [f"{_PHRASE}{number / 1000:.3f}" for number in range(1001)]


@dataclass(frozen=True)
class PlacedTree:
    """A sentence's tree, and the index in its Doc of each leaf."""

    tree: Tree
    positions: tuple[int, ...]
    # The leaves whose tags are read from their tokens, and so are not stored.
    on_tokens: Container[int] = field(default=(), kw_only=True)
    # From a parser, the leaves and the table of each piece's `SpanChances`.
    chances: Sequence[tuple[Sequence[int], bytes]] = field(default=(), kw_only=True, compare=False)

    def doc_range(self, start: int, end: int) -> tuple[int, int]:
        return self.positions[start], self.positions[end - 1] + 1


def store_trees(
    doc: Doc, trees: Iterable[PlacedTree], key: str = DEFAULT_KEY, prefix: str = ""
) -> None:
    spans, pieces = [], []
    for placed in trees:
        tree, positions = placed.tree, placed.positions
        own = [
            Span(
                doc,
                positions[start],
                positions[end - 1] + 1,
                label,
                None,
                None,
                _CONFIDENCES[round(1000 * sure)],
            )
            for start, end, label, sure in tree.nodes
        ]
        own[0] = Span(
            doc, own[0].start, own[0].end, own[0].label, kb_id=TREES.mark(tree.tokens, prefix)
        )
        tags = [
            Span(doc, positions[leaf], positions[leaf] + 1, tag, kb_id=_TAG)
            for leaf, tag in enumerate(tree.tags)
            if leaf not in placed.on_tokens and tag != WORD_TAG
        ]
        spans += sorted(own + tags, key=lambda span: (span.start, -span.end)) if tags else own
        pieces += [[[positions[at] for at in own], table] for own, table in placed.chances]
    doc.spans[key] = SpanGroup(
        doc, name=key, attrs={CHANCES: pieces} if pieces else {}, spans=spans
    )


def stored_nodes(
    sentence: StoredSentence, indices: range, offset: int = 0
) -> tuple[list[Node], dict[int, str]]:
    """Return the nodes and tags among some of a sentence's spans, with leaves from `offset`."""
    nodes, tags = [], {}
    for index in indices:
        span, (start, end) = sentence.group[sentence.first + index], sentence.spans[index]
        if span.kb_id_ == _TAG:
            tags[start - offset] = span.label_
        else:
            confidence = float(span.kb_id_[len(_PHRASE) :]) if index else 1.0
            nodes.append(Node(start - offset, end - offset, span.label_, confidence))
    return nodes, tags


def read_leaves(
    sentence: StoredSentence, indices: range, leaves: range
) -> tuple[tuple[str, ...], tuple[Node, ...], tuple[str, ...]]:
    """Return the tokens, nodes and tags of a subtree. A bare word has no nodes."""
    doc = sentence.group.doc
    nodes, tags = stored_nodes(sentence, indices, leaves.start)
    tokens = [doc[sentence.positions[leaf]] for leaf in leaves]
    own_tags = (tags.get(at) or token.tag_ or WORD_TAG for at, token in enumerate(tokens))
    return tuple(token.text for token in tokens), tuple(nodes), tuple(own_tags)


def placed_tree(sentence: StoredSentence) -> PlacedTree:
    parts = read_leaves(sentence, range(len(sentence.spans)), range(len(sentence.positions)))
    return PlacedTree(Tree(*parts), sentence.positions)


def stored_trees(group: SpanGroup) -> Iterator[PlacedTree]:
    return map(placed_tree, TREES.sentences(group))
