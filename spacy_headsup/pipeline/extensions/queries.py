"""`._.search` and `._.complexity`, on a Doc or a Span."""

import warnings
from collections.abc import Iterator
from itertools import compress

from spacy.tokens import Doc, Span

from ...corpus.headings import sentences_to_count
from ...errors import HeadsupWarning, NonConstituentError
from ...queries.complexity import NEEDS_ENGLISH, Measures, Tally
from ...queries.patterns import pattern_of
from ...trees import Tree
from ...trees.tree import span_within
from ..sentences import is_leaf
from .groups import StoredSentence
from .stored import TREES, PlacedTree, placed_tree
from .unlabelled import warn_if_unlabelled


def _whole(item: Doc | Span) -> Span:
    return item[:] if isinstance(item, Doc) else item


def _sentences(item: Doc | Span, prefix: str) -> Iterator[StoredSentence]:
    """Yield each sentence that it has a part of."""
    span = _whole(item)
    position = span.start
    while position < span.end:
        if is_leaf(span.doc[position]):
            sentence = TREES.sentence_at(span.doc, prefix, position)
            if not sentence.has_kept(span.doc, *range(len(sentence.positions))):
                raise TREES.changed()
            yield sentence
            position = sentence.positions[-1]
        position += 1


def search(item: Doc | Span, prefix: str, pattern: str) -> Iterator[Span]:
    """Return the matches that lie in it. A relation may reach the rest of their sentence."""
    compiled, span, found = pattern_of(pattern), _whole(item), []
    for sentence in _sentences(item, prefix):
        if compiled.names_labels:
            warn_if_unlabelled(sentence, stacklevel=2)
        placed = placed_tree(sentence)
        for node, _ in compiled.find(placed.tree):
            start, end = placed.doc_range(*node.span)
            if span.start <= start and end <= span.end:
                found.append(Span(span.doc, start, end, node.label))
    return iter(found)


def complexity(item: Doc | Span, prefix: str) -> Measures:
    span, tally = _whole(item), Tally()
    trees = list(map(placed_tree, _sentences(item, prefix)))
    wholes = (span.doc[slice(*own.doc_range(0, len(own.tree)))] for own in trees)
    offsets = [(own.start_char - span.start_char, own.end_char - span.start_char) for own in wholes]
    for placed in compress(trees, sentences_to_count(span.text, offsets, [t.tree for t in trees])):
        tally.add(_part(placed, span))
    if not tally.is_english:
        advice = ' In English, add the component with config={"labels": True}.'
        warnings.warn(NEEDS_ENGLISH + advice, HeadsupWarning, stacklevel=1)
    return tally.measures()


def _part(placed: PlacedTree, span: Span) -> Tree:
    wanted = span_within(placed.positions, (span.start, span.end))
    for index, node in enumerate(placed.tree.nodes):
        if node.span == wanted:
            return placed.tree.subtree(index)
    raise NonConstituentError(f"{span.text[:80]!r} is neither a phrase nor whole sentences.")
