"""`._.search`, `._.matches` and `._.complexity`, on a Doc or a Span."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

from spacy.tokens import Doc, Span

from ...corpus.headings import sentences_to_count
from ...errors import HeadsupWarning, NonConstituentError
from ...queries.complexity import Measures, Tally
from ...queries.forest import Place
from ...queries.patterns import NameCheck, Pattern, Searcher, pattern_of
from ...trees import Tree
from ...trees.heads import with_arcs
from ...trees.tree import span_within, with_function_tags
from ..codec import TAUGHT, TREES, PlacedTree, read_tree
from ..groups import StoredSentence
from ..sentences import is_leaf
from .spans import LabelledSpan
from .unlabelled import warn_if_unlabelled


def _whole(item: Doc | Span) -> Span:
    return item[:] if isinstance(item, Doc) else item


def stored_sentences(item: Doc | Span, prefix: str) -> Iterator[StoredSentence]:
    """Yield each sentence that it has a part of."""
    span = _whole(item)
    position = span.start
    while position < span.end:
        if is_leaf(span.doc[position]):
            sentence = TREES.sentence_at(span.doc, prefix, position)
            sentence.check_kept(*range(len(sentence.positions)))
            yield sentence
            position = sentence.positions[-1]
        position += 1


def _trees(item: Doc | Span, prefix: str) -> Iterator[PlacedTree]:
    return (read_tree(sentence, arcs=False) for sentence in stored_sentences(item, prefix))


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
    sentences, doc = list(stored_sentences(item, prefix)), whole.doc
    for sentence in sentences if compiled.names_labels else ():
        warn_if_unlabelled(sentence, stacklevel=2)
    placed = [read_tree(sentence, arcs=compiled.uses_heads) for sentence in sentences]

    def span_of(sentence: PlacedTree, place: Place) -> Span:
        start, end = sentence.doc_range(*place.span(sentence.tree))
        return LabelledSpan(doc, start, end, place.label(sentence.tree))

    trees = [with_arcs(each.tree) if compiled.uses_heads else each.tree for each in placed]
    trees = list(map(with_function_tags, trees)) if compiled.may_name_functions else trees
    if trees:
        _check_names(compiled, trees, doc, prefix)
    for hit in Searcher(compiled).find(trees):
        span = span_of(placed[hit.tree], hit.node)
        if whole.start <= span.start and span.end <= whole.end:
            named = {name: span_of(placed[hit.tree], place) for name, place in hit.named.items()}
            found.append(Match(span, dict.fromkeys(compiled.node_names) | named))
    return iter(found)


def _check_names(pattern: Pattern, trees: list[Tree], doc: Doc, prefix: str) -> None:
    """A name that is foreign to some sentences may be a word or a learnt label of the others."""
    check = NameCheck(pattern, may_be_taught=TAUGHT in TREES.find(doc, prefix).attrs)
    check.add(trees)
    for placed in _trees(doc, prefix):
        if not check.has_doubts:
            return
        check.add([with_function_tags(placed.tree)])
    check.refuse_foreign()


def search(item: Doc | Span, prefix: str, pattern: str) -> Iterator[Span]:
    return iter([match.span for match in matches(item, prefix, pattern)])


def complexity(item: Doc | Span, prefix: str) -> Measures:
    span = _whole(item)
    trees, tally = list(map(read_tree, stored_sentences(item, prefix))), Tally(span.doc.lang_)
    wholes = (span.doc[slice(*placed.doc_range(0, len(placed.tree)))] for placed in trees)
    offsets = [
        (whole.start_char - span.start_char, whole.end_char - span.start_char) for whole in wholes
    ]
    for placed in compress(trees, sentences_to_count(span.text, offsets, [t.tree for t in trees])):
        tally.add(_part(placed, span))
    for reason in tally.left_empty():
        warnings.warn(reason, HeadsupWarning, stacklevel=1)
    return tally.measures()


def _part(placed: PlacedTree, span: Span) -> Tree:
    wanted = span_within(placed.positions, (span.start, span.end))
    for index, node in enumerate(placed.tree.nodes):
        if node.span == wanted:
            return placed.tree.subtree(index)
    raise NonConstituentError(f"{span.text[:80]!r} is neither a phrase nor whole sentences.")
