"""The stored form of trees: one SpanGroup, in preorder. docs/reference.md describes it."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ...trees import Node, Tree
from ...trees.tree import WORD_TAG
from .groups import GroupFormat, StoredSentence

DEFAULT_KEY = "constituents"
TREES = GroupFormat("headsup:1:root:", "kb_id_", "trees", "headsup_parser")

CHANCES, TAUGHT = "headsup:1:probabilities", "headsup:1:taught"
_PHRASE, _TAG = "headsup:1:phrase:", "headsup:1:tag"
# One of these comes before each of a node's functions. It says whether printed trees have them.
_SHOWN, _HIDDEN = "-", "="
_SIGN = re.compile(f"[{_SHOWN}{_HIDDEN}]")
_CONFIDENCES = [f"{_PHRASE}{number / 1000:.3f}" for number in range(1001)]


@dataclass(frozen=True)
class PlacedTree:
    """A sentence's tree, and the index in its Doc of each leaf."""

    tree: Tree
    positions: tuple[int, ...]
    # The leaves whose tags are read from their tokens, and so are not stored.
    on_tokens: Container[int] = field(default=(), kw_only=True)
    # The index of each leaf's head, from a model that gives any.
    heads: Sequence[int | None] | None = field(default=None, kw_only=True)
    # From a parser, the leaves and the table of each piece's `SpanChances`.
    chances: Sequence[tuple[Sequence[int], bytes]] = field(default=(), kw_only=True, compare=False)
    # Whether its parser prints roles, as in NP-SBJ.
    shows_functions: bool = field(default=False, kw_only=True, compare=False)
    # Whether a user's trees have taught its parser, which may then have any labels.
    is_taught: bool = field(default=False, kw_only=True, compare=False)

    def doc_range(self, start: int, end: int) -> tuple[int, int]:
        return self.positions[start], self.positions[end - 1] + 1


def store_trees(
    doc: Doc, trees: Iterable[PlacedTree], key: str = DEFAULT_KEY, prefix: str = ""
) -> None:
    spans, pieces, attrs = [], [], dict[str, object]()
    for placed in trees:
        tree, positions = placed.tree, placed.positions
        sign = _SHOWN if tree.shows_functions else _HIDDEN
        phrases = [
            Span(
                doc,
                positions[start],
                positions[end - 1] + 1,
                label,
                None,
                None,
                _CONFIDENCES[round(1000 * sure)] + (sign + sign.join(roles) if roles else ""),
            )
            for start, end, label, sure, roles in tree.nodes
        ]
        mark = TREES.mark(tree.tokens, prefix, sign.join(["", *tree.nodes[0].functions]))
        phrases[0] = Span(doc, phrases[0].start, phrases[0].end, phrases[0].label, kb_id=mark)
        tags = [
            Span(doc, positions[leaf], positions[leaf] + 1, tag, kb_id=_TAG)
            for leaf, tag in enumerate(tree.tags)
            if leaf not in placed.on_tokens and tag != WORD_TAG
        ]
        spans += (
            sorted(phrases + tags, key=lambda span: (span.start, -span.end)) if tags else phrases
        )
        pieces += [[[positions[at] for at in leaves], table] for leaves, table in placed.chances]
        if placed.is_taught:
            attrs[TAUGHT] = True
    if pieces:
        attrs[CHANCES] = pieces
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)


class Read(NamedTuple):
    nodes: list[Node]
    tags: dict[int, str]
    shows_functions: bool


def stored_nodes(sentence: StoredSentence, indices: range, offset: int = 0) -> Read:
    """Return the nodes and tags among some of a sentence's spans, with leaves from `offset`."""
    nodes, tags, is_shown = [], {}, False
    for index in indices:
        span, (start, end) = sentence.group[sentence.first + index], sentence.spans[index]
        if (mark := span.kb_id_) == _TAG:
            tags[start - offset] = span.label_
            continue
        first, *functions = _SIGN.split(notes := mark.split(":")[3])
        confidence, is_shown = float(first) if index else 1.0, is_shown or _SHOWN in notes
        nodes.append(Node(start - offset, end - offset, span.label_, confidence, (*functions,)))
    return Read(nodes, tags, is_shown)


def stored_subtree(sentence: StoredSentence, indices: range, leaves: range) -> Tree | str:
    """Return the tree of some spans and their leaves, or the tag of a word that is no phrase."""
    doc = sentence.group.doc
    nodes, tags, is_shown = stored_nodes(sentence, indices, leaves.start)
    tokens = [doc[sentence.positions[leaf]] for leaf in leaves]
    leaf_tags = tuple(tags.get(at) or token.tag_ or WORD_TAG for at, token in enumerate(tokens))
    if not nodes:
        return leaf_tags[0]
    return Tree(
        tuple(token.text for token in tokens), (*nodes,), leaf_tags, shows_functions=is_shown
    )


def placed_tree(sentence: StoredSentence) -> PlacedTree:
    tree = stored_subtree(sentence, range(len(sentence.spans)), range(len(sentence.positions)))
    assert isinstance(tree, Tree)
    return PlacedTree(tree, sentence.positions, shows_functions=tree.shows_functions)


def stored_trees(group: SpanGroup) -> Iterator[PlacedTree]:
    return map(placed_tree, TREES.sentences(group))
