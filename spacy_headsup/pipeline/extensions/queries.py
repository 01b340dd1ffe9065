"""`._.search`, `._.matches` and `._.complexity`, on a Doc or a Span."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

from spacy.tokens import Doc, Span

from ...corpus.headings import sentences_to_count
from ...errors import HeadsupWarning, NonConstituentError
from ...queries.complexity import NEEDS_ENGLISH, Measures, Tally
from ...queries.forest import Place
from ...queries.patterns import Searcher, pattern_of
from ...trees import Tree
from ...trees.tree import span_within
from ..sentences import is_leaf
from .groups import StoredSentence
from .heads import stored_heads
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


@dataclass(frozen=True)
class Match(Mapping[str, Span | None]):
    """The node that a pattern found, and by their names the nodes that it names."""

    span: Span
    _named: Mapping[str, Span | None]

    def __getitem__(self, name: str) -> Span | None:
        return self._named[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __len__(self) -> int:
        return len(self._named)

    def __bool__(self) -> bool:
        return True


def matches(item: Doc | Span, prefix: str, pattern: str) -> Iterator[Match]:
    """Return the matches that lie in it. A relation may reach the rest of their sentence."""
    compiled, whole, found = pattern_of(pattern), _whole(item), []
    sentences, doc = list(_sentences(item, prefix)), whole.doc
    for sentence in sentences if compiled.names_labels else ():
        warn_if_unlabelled(sentence, stacklevel=2)
    placed = list(map(placed_tree, sentences))
    heads = [stored_heads(doc, prefix, own.positions) for own in placed if compiled.uses_heads]

    def span_of(own: PlacedTree, place: Place) -> Span:
        return Span(doc, *own.doc_range(*place.span(own.tree)), place.label(own.tree))

    for hit in Searcher(compiled).find([own.tree for own in placed], heads):
        span = span_of(own := placed[hit.tree], hit.node)
        if whole.start <= span.start and span.end <= whole.end:
            named = {name: span_of(own, place) for name, place in hit.named.items()}
            found.append(Match(span, dict.fromkeys(compiled.node_names) | named))
    return iter(found)


def search(item: Doc | Span, prefix: str, pattern: str) -> Iterator[Span]:
    return iter([own.span for own in matches(item, prefix, pattern)])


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
