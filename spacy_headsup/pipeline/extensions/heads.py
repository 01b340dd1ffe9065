"""The stored form of dependencies, and the getters `token._.grammar_head` and `span._.head_word`.

A sentence has a span, and then one for each leaf. Its `kb_id` says how many leaves on its head is.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from spacy.tokens import Doc, Span, SpanGroup, Token

from ...errors import NotParsedError
from ...queries.heads import TokenHeads
from ...trees import is_word
from ..sentences import is_leaf
from .groups import GroupFormat, register_getters
from .stored import PlacedTree

HEADS = GroupFormat("headsup-heads:1:", "label_", "head words", "headsup_grammar")


def store_heads(
    doc: Doc, sentences: Iterable[tuple[PlacedTree, Sequence[int | None]]], key: str, prefix: str
) -> None:
    spans = []
    for placed, heads in sentences:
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
    """Return the heads of a sentence's leaves, if a grammar has given those leaves any."""
    try:
        sentence = HEADS.sentence_at(doc, prefix, positions[0])
    except NotParsedError:
        return None
    steps = (int(sentence.group[sentence.first + 1 + at].kb_id_) for at in range(len(positions)))
    is_same = sentence.positions == tuple(positions)
    return [at + step if step else None for at, step in enumerate(steps)] if is_same else None


def _depth(token: Token, prefix: str) -> int:
    depth = 0
    while (head := _head(token, prefix)) != token:
        token, depth = head, depth + 1
    return depth


def _get(name: str, prefix: str, item: Span | Token) -> Token | None:
    if isinstance(item, Token):
        return _head(item, prefix)
    # Punctuation hangs on the root, so it would else be the highest token of a phrase.
    words = [token for token in item if is_word(token.text)] or list(item)
    return min(words, key=lambda token: _depth(token, prefix), default=None)


def register_extensions(prefix: str = "", *, warn: bool = True) -> None:
    register_getters(_get, {Span: ["head_word"], Token: ["grammar_head"]}, prefix, warn)
