"""The stored form of dependencies, and the getters `token._.grammar_head` and `span._.head_word`.

A sentence has a span, and then one for each leaf. Its `kb_id` says how many leaves on its head is.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import cast

from spacy.tokens import Doc, Span, SpanGroup, Token

from ...errors import NotParsedError
from ...queries.head_words import given_or_ruled, ruled_dependencies
from ...queries.heads import TokenHeads
from ...trees import is_word
from ...trees.tree import PHRASE_LABEL
from ..sentences import is_leaf
from .groups import GroupFormat, register_getters
from .stored import TREES, PlacedTree, placed_tree

HEADS = GroupFormat("headsup-heads:1:", "label_", "head words", "headsup_grammar")
_UNLABELLED = (
    "These trees are unlabelled, so their phrases have no head words. Add the component with "
    'config={"labels": True}, or use a lexicalised grammar.'
)


def store_heads(doc: Doc, sentences: Iterable[PlacedTree], key: str, prefix: str) -> None:
    spans = []
    for placed in sentences:
        heads = placed.heads or ()
        whole = placed.doc_range(0, len(heads))
        spans.append(Span(doc, *whole, HEADS.mark(placed.tree.tokens, prefix)))
        for leaf, (at, head) in enumerate(zip(placed.positions, heads, strict=True)):
            distance = 0 if head is None else head - leaf
            spans.append(Span(doc, at, at + 1, "head", kb_id=str(distance)))
    doc.spans[key] = SpanGroup(doc, name=key, spans=spans)


def _head(token: Token, prefix: str) -> Token:
    """A root is its own head, as in spaCy, and so is white space."""
    if not is_leaf(token):
        return token
    sentence = HEADS.sentence_at(token.doc, prefix, token.i)
    leaf = bisect_left(sentence.positions, token.i)
    head = leaf + int(sentence.group[sentence.first + 1 + leaf].kb_id_)
    if not sentence.has_kept(token.doc, leaf, head):
        raise HEADS.changed()
    return token.doc[sentence.positions[head]]


def stored_heads(doc: Doc, prefix: str, positions: Sequence[int]) -> TokenHeads | None:
    """Return the heads of a sentence's leaves, if a model has given those leaves any."""
    try:
        sentence = HEADS.sentence_at(doc, prefix, positions[0])
    except NotParsedError:
        return None
    steps = (int(sentence.group[sentence.first + 1 + at].kb_id_) for at in range(len(positions)))
    is_same = sentence.positions == tuple(positions)
    return [at + step if step else None for at, step in enumerate(steps)] if is_same else None


def heads_of(doc: Doc, prefix: str, placed: PlacedTree) -> TokenHeads | None:
    return given_or_ruled(placed.tree, stored_heads(doc, prefix, placed.positions))


def _depths(heads: TokenHeads) -> list[int]:
    depths: dict[int | None, int] = {None: -1}
    for leaf in range(len(heads)):
        path: list[int] = []
        while (above := heads[path[-1]] if path else leaf) not in depths:
            path.append(cast(int, above))
        depths |= {below: depths[above] + steps for steps, below in enumerate(reversed(path), 1)}
    return [depths[leaf] for leaf in range(len(heads))]


def _depth(token: Token, prefix: str) -> int:
    doc = token.doc
    sentence = TREES.sentence_at(doc, prefix, token.i)
    if "depths" not in sentence.derived:
        placed = placed_tree(sentence)
        heads = heads_of(doc, prefix, placed)
        if heads is None and all(node.label == PHRASE_LABEL for node in placed.tree.nodes):
            raise NotParsedError(_UNLABELLED)
        sentence.derived["depths"] = _depths(heads or ruled_dependencies(placed.tree))
    if not sentence.has_kept(doc, leaf := bisect_left(sentence.positions, token.i)):
        raise TREES.changed()
    return sentence.derived["depths"][leaf]


def head_word(span: Span, prefix: str) -> Token | None:
    """Return its word that is nearest to the root. Punctuation may be nearer, and is no word."""
    words = [token for token in span if is_word(token.text)]
    if len(words) < 2:
        return next(iter(words or span), None)
    return min(words, key=lambda token: _depth(token, prefix))


def _get(name: str, prefix: str, token: Token) -> Token:
    return _head(token, prefix)


def register_extensions(prefix: str = "", *, warn: bool = True) -> None:
    register_getters(_get, {Token: ["grammar_head"]}, prefix, warn)
