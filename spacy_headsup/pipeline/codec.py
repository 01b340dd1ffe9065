"""The one codec between a Tree and a Doc. docs/reference.md describes what is stored.

The nodes and tags are one SpanGroup, in preorder. Arcs that are not on the tokens are a second: a
span for the sentence, and then one for each leaf, with its relation and the step to its head.
"""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import NotParsedError
from ..trees import Arcs, Node, Tree
from ..trees.arcs import ANY_RELATION
from ..trees.relations import has_relations
from ..trees.tree import WORD_TAG, as_nodes
from .dependencies import read_dependencies, store_dependencies
from .groups import GroupFormat, StoredSentence
from .hashes import Hashes

DEFAULT_KEY = "constituents"
TREES = GroupFormat("headsup:1:root:", "kb_id_", "trees", "headsup_parser")
_ARCS = GroupFormat("headsup-heads:1:", "label_", "head words", "headsup_grammar")

CHANCES, TAUGHT = "headsup:1:probabilities", "headsup:1:taught"
_PHRASE, _TAG = "headsup:1:phrase:", "headsup:1:tag"
# One of these comes before each of a node's functions. It says whether printed trees have them.
_SHOWN, _HIDDEN = "-", "="
_SIGN = re.compile(f"[{_SHOWN}{_HIDDEN}]")
_CONFIDENCES = [f"{_PHRASE}{number / 1000:.3f}" for number in range(1001)]
# The label of a leaf whose relation is not known.
_NO_RELATION = "head"


@dataclass(frozen=True)
class PlacedTree:
    """A sentence's tree, the index in its Doc of each leaf, and what else the Doc keeps."""

    tree: Tree
    positions: tuple[int, ...]
    # The leaves whose tags are read from their tokens, and so are not stored.
    on_tokens: Container[int] = field(default=(), kw_only=True, compare=False)
    # From a parser, the leaves and the table of each piece's `SpanChances`.
    chances: Sequence[tuple[Sequence[int], bytes]] = field(default=(), kw_only=True, compare=False)
    # Whether its parser prints roles, as in NP-SBJ.
    shows_functions: bool = field(default=False, kw_only=True, compare=False)
    # Whether a user's trees have taught its parser, which may then have any labels.
    is_taught: bool = field(default=False, kw_only=True, compare=False)

    def doc_range(self, start: int, end: int) -> tuple[int, int]:
        return self.positions[start], self.positions[end - 1] + 1


def store_trees(
    doc: Doc,
    trees: Sequence[PlacedTree],
    key: str = DEFAULT_KEY,
    prefix: str = "",
    *,
    dependencies: bool = False,
    hashes: Hashes | None = None,
) -> None:
    """With `dependencies`, arcs with relations go on the tokens, unless another's are there."""
    hashes = Hashes(doc.vocab) if hashes is None else hashes
    attrs: dict[str, object] = {TAUGHT: True} if any(placed.is_taught for placed in trees) else {}
    if pieces := [
        [[placed.positions[at] for at in leaves], table]
        for placed in trees
        for leaves, table in placed.chances
    ]:
        attrs[CHANCES] = pieces
    spans = [span for placed in trees for span in _node_spans(doc, placed, prefix, hashes)]
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
    arcs = [(each.tree.tokens, each.positions, each.tree.arcs) for each in trees if each.tree.arcs]
    is_wanted = dependencies and all(has_relations(placed.tree) for placed in trees)
    apart = (
        () if store_dependencies(doc, arcs if is_wanted else None, key, prefix, hashes) else trees
    )
    if spans := [span for placed in apart for span in _arc_spans(doc, placed, prefix)]:
        doc.spans[f"{key}_heads"] = SpanGroup(doc, name=f"{key}_heads", spans=spans)
    else:  # Those of earlier trees would overrule the rules.
        doc.spans.pop(f"{key}_heads", None)


def _node_spans(doc: Doc, placed: PlacedTree, prefix: str, hashes: Hashes) -> list[Span]:
    tree, positions = placed.tree, placed.positions
    sign = _SHOWN if placed.shows_functions else _HIDDEN
    phrases = [
        Span(
            doc,
            positions[start],
            positions[end - 1] + 1,
            hashes[label],
            None,
            None,
            hashes[_CONFIDENCES[round(1000 * sure)] + (sign + sign.join(roles) if roles else "")],
        )
        for start, end, label, sure, roles in tree.nodes[1:]
    ]
    mark = TREES.mark(tree.tokens, prefix, sign.join(["", *tree.nodes[0].functions]))
    phrases.insert(0, Span(doc, *placed.doc_range(0, len(tree)), tree.nodes[0].label, kb_id=mark))
    if placed.on_tokens == range(len(tree)):
        return phrases
    tags = [
        Span(doc, positions[leaf], positions[leaf] + 1, tag, kb_id=_TAG)
        for leaf, tag in enumerate(tree.tags)
        if leaf not in placed.on_tokens and tag != WORD_TAG
    ]
    return sorted(phrases + tags, key=lambda span: (span.start, -span.end)) if tags else phrases


def _arc_spans(doc: Doc, placed: PlacedTree, prefix: str) -> Iterator[Span]:
    if arcs := placed.tree.arcs:
        mark = _ARCS.mark(placed.tree.tokens, prefix)
        yield Span(doc, *placed.doc_range(0, len(placed.tree)), mark)
        leaves = zip(placed.positions, arcs.heads, arcs.relations, strict=True)
        for leaf, (at, head, relation) in enumerate(leaves):
            label = _NO_RELATION if relation == ANY_RELATION else relation
            yield Span(doc, at, at + 1, label, None, None, str(0 if head is None else head - leaf))


def as_stored(doc: Doc, placed: PlacedTree) -> PlacedTree:
    """Return what reading it back from its Doc would give, in a fraction of the time."""
    root, *inner = placed.tree.nodes
    rows = ((a, b, label, round(1000 * sure) / 1000, roles) for a, b, label, sure, roles in inner)
    tags = tuple(
        (doc[at].tag_ or WORD_TAG) if leaf in placed.on_tokens or tag == WORD_TAG else tag
        for leaf, (at, tag) in enumerate(zip(placed.positions, placed.tree.tags, strict=True))
    )
    nodes = root._replace(confidence=1.0), *as_nodes(rows)
    return replace(placed, tree=replace(placed.tree, nodes=nodes, tags=tags))


class Read(NamedTuple):
    nodes: list[Node]
    tags: dict[int, str]
    shows_functions: bool


def read_nodes(sentence: StoredSentence, indices: range, offset: int = 0) -> Read:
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


def read_subtree(sentence: StoredSentence, indices: range, leaves: range) -> PlacedTree | str:
    """Return the tree of some spans and their leaves, or the tag of a word that is no phrase."""
    doc, positions = sentence.group.doc, sentence.positions[leaves.start : leaves.stop]
    nodes, tags, is_shown = read_nodes(sentence, indices, leaves.start)
    tokens = [doc[at] for at in positions]
    leaf_tags = tuple(tags.get(at) or token.tag_ or WORD_TAG for at, token in enumerate(tokens))
    if not nodes:
        return leaf_tags[0]
    tree = Tree(tuple(token.text for token in tokens), (*nodes,), leaf_tags)
    return PlacedTree(tree, positions, shows_functions=is_shown)


def read_tree(sentence: StoredSentence, *, arcs: bool = True) -> PlacedTree:
    placed = read_subtree(sentence, range(len(sentence.spans)), range(len(sentence.positions)))
    assert isinstance(placed, PlacedTree)
    found = _read_arcs(sentence) if arcs else None
    return replace(placed, tree=replace(placed.tree, arcs=found)) if found else placed


def _read_arcs(sentence: StoredSentence) -> Arcs | None:
    """Return those that a component with the same prefix has stored for the same leaves."""
    prefix = TREES.prefix_of(sentence.group[sentence.first].kb_id_)
    try:
        found = _ARCS.sentence_at(sentence.group.doc, prefix, sentence.positions[0])
    except NotParsedError:
        return read_dependencies(sentence, prefix)
    if found.positions != sentence.positions:
        return None
    spans = [found.group[found.first + 1 + leaf] for leaf in range(len(found.positions))]
    steps = (int(span.kb_id_) for span in spans)
    return Arcs(
        tuple(leaf + step if step else None for leaf, step in enumerate(steps)),
        tuple(ANY_RELATION if span.label_ == _NO_RELATION else span.label_ for span in spans),
    )


def read_group(group: SpanGroup) -> list[PlacedTree]:
    return list(map(read_tree, TREES.sentences(group)))


def read_trees(doc: Doc, prefix: str = "") -> list[PlacedTree]:
    """Return the trees that a component with this prefix has stored, under whatever key."""
    return read_group(TREES.find(doc, prefix))
