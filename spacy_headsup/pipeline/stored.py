"""The stored form of trees: one SpanGroup, in preorder. docs/reference.md describes it.

Only a span's `label` and `kb_id` survive DocBin, `Doc.from_docs` and JSON, so all else is spelled
in the `kb_id`. spaCy never forgets a string, so the set of possible ones is kept small.
"""

import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import HeadsupError, NotParsedError
from ..trees import Node, Tree
from ..trees.tree import WORD_TAG, span_within
from .sentences import is_leaf

DEFAULT_KEY = "constituents"

_FAMILY = "headsup:"
_VERSION = f"{_FAMILY}1:"
_ROOT, _PHRASE, _TAG = f"{_VERSION}root:", f"{_VERSION}phrase:", f"{_VERSION}tag"
_CHANGED = "The Doc's tokens or spans have changed since it was parsed. Parse it again."


@dataclass(frozen=True)
class PlacedTree:
    """A sentence's tree, and the index in its Doc of each leaf."""

    tree: Tree
    positions: tuple[int, ...]

    def doc_range(self, start: int, end: int) -> tuple[int, int]:
        return self.positions[start], self.positions[end - 1] + 1


@contextmanager
def _expecting_same_tokens() -> Iterator[None]:
    # After a merge, spaCy cannot even build the spans that now run past the Doc's end.
    try:
        yield
    except (ValueError, IndexError) as error:
        raise NotParsedError(_CHANGED) from error


def token_checksum(tokens: Sequence[str]) -> str:
    return f"{zlib.crc32(chr(0).join(tokens).encode()) & 0xFFFF:04x}"


def store_trees(
    doc: Doc, trees: Iterable[PlacedTree], key: str = DEFAULT_KEY, prefix: str = ""
) -> None:
    spans = []
    for placed in trees:
        tree, is_root = placed.tree, True
        for event in tree.walk():
            if isinstance(event, Node):
                if is_root:
                    mark = f"{_ROOT}{token_checksum(tree.tokens)}:{prefix}"
                else:
                    mark = f"{_PHRASE}{event.confidence:.3f}"
                spans.append(Span(doc, *placed.doc_range(*event.span), event.label, kb_id=mark))
                is_root = False
            elif event is not None and tree.tags[event] != WORD_TAG:
                edges = placed.doc_range(event, event + 1)
                spans.append(Span(doc, *edges, tree.tags[event], kb_id=_TAG))
    doc.spans[key] = SpanGroup(doc, name=key, spans=spans)


def find_group(doc: Doc, prefix: str = "") -> SpanGroup:
    """Find the trees that a component with this prefix stored, under whatever key."""
    for key in sorted(doc.spans, key=lambda key: key != DEFAULT_KEY):
        group = doc.spans[key]
        with _expecting_same_tokens():
            mark = group[0].kb_id_ if len(group) else ""
        if mark.startswith(_FAMILY) and not mark.startswith(_VERSION):
            raise HeadsupError("A later release stored these trees. Upgrade spacy-headsup.")
        if mark.startswith(_ROOT) and mark.removeprefix(_ROOT).partition(":")[2] == prefix:
            return group
    raise NotParsedError(
        'This Doc has no trees. Run it through a pipeline with nlp.add_pipe("headsup_parser").'
    )


def stored_trees(group: SpanGroup) -> Iterator[PlacedTree]:
    with _expecting_same_tokens():
        for index in range(len(group)):
            if group[index].kb_id_.startswith(_ROOT):
                yield _read_tree(group, index)


@_expecting_same_tokens()
def tree_at(group: SpanGroup, position: int) -> PlacedTree:
    """Return the tree that has the Doc's token at `position` as a leaf."""
    index = bisect_right(range(len(group)), position, key=lambda at: group[at].start) - 1
    while index >= 0 and not group[index].kb_id_.startswith(_ROOT):
        index -= 1
    if index < 0 or position >= group[index].end:
        raise NotParsedError(_CHANGED)
    return _read_tree(group, index)


def _read_tree(group: SpanGroup, index: int) -> PlacedTree:
    doc, root = group.doc, group[index]
    # Merging or splitting tokens leaves the spans' token indices as they were.
    if root.end > len(doc) or doc[root.start].idx != root.start_char:
        raise NotParsedError(_CHANGED)
    leaves = [token for token in doc[root.start : root.end] if is_leaf(token)]
    tokens, positions = tuple(t.text for t in leaves), tuple(t.i for t in leaves)
    if not root.kb_id_.startswith(f"{_ROOT}{token_checksum(tokens)}:"):
        raise NotParsedError(_CHANGED)
    nodes, tags = [Node(0, len(tokens), root.label_)], [t.tag_ or WORD_TAG for t in leaves]
    for following in range(index + 1, len(group)):
        span = group[following]
        if span.kb_id_.startswith(_ROOT):
            break
        start, end = span_within(positions, (span.start, span.end))
        if span.kb_id_ == _TAG:
            tags[start] = span.label_
        else:
            nodes.append(Node(start, end, span.label_, float(span.kb_id_[len(_PHRASE) :])))
    return PlacedTree(Tree(tokens, tuple(nodes), tuple(tags)), positions)
