"""A Doc's sentences with their tags and arcs, and without their phrases, which are slow to read."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

from spacy.attrs import DEP, HEAD, ORTH, SPACY, TAG
from spacy.tokens import Doc, Span, SpanGroup

from ..queries.clauses import Passage
from ..trees import Arcs, Node, Tree
from ..trees.relations import ROOT
from .codec import TREES, read_group
from .noun_chunks import MARK_KEY, is_label_of_spacy

_COLUMNS: Any = [ORTH, TAG, DEP, SPACY, HEAD]
# spaCy gives a step to the left as an unsigned number.
_BITS = 2**64 - 1
# The hashes of the `kb_id` of phrases, as far as they have been met. Few are possible.
_phrase_marks: set[int] = set()

# The index in the Doc of each of a sentence's leaves, and the sentence.
Placed = tuple[Sequence[int], Passage]


def read_passages(doc: Doc, prefix: str) -> list[Placed]:
    group = TREES.find(doc, prefix)
    return passages_on_tokens(doc, group) or passages_of_trees(doc, group)


def passages_of_trees(doc: Doc, group: SpanGroup) -> list[Placed]:
    found, end = list[Placed](), 0
    for placed in read_group(group):
        positions = placed.positions
        spaces = [bool(doc[at].whitespace_) for at in positions]
        gap = "".join(token.text for token in doc[end : positions[0]])
        found.append((positions, Passage(placed.tree, _spaced(spaces, positions), gap)))
        end = positions[-1] + 1
    return found


def _spaced(spaces: Sequence[int], positions: Sequence[int]) -> list[bool]:
    """A line's end is a token of its own."""
    following = [*positions[1:], positions[-1] + 1]
    return [
        bool(has or at + 1 < to) for has, at, to in zip(spaces, positions, following, strict=True)
    ]


def passages_on_tokens(doc: Doc, group: SpanGroup) -> list[Placed] | None:
    """Read whole columns, where the tokens have all the tags and arcs, as they most often do."""
    if MARK_KEY + group.name not in doc.spans or (roots := _roots(group)) is None:
        return None
    *hashes, all_spaces, all_steps = doc.to_array(_COLUMNS).T.tolist()
    name_of: Any = doc.vocab.strings.__getitem__
    words, all_tags, labels = [tuple(map(name_of, column)) for column in hashes]
    found, end = list[Placed](), 0
    for root in roots:
        start, gap, end = root.start, "".join(words[end : root.start]), root.end
        positions: Sequence[int] = range(start, end)
        columns: Any = words, all_tags, labels, all_spaces, all_steps
        tokens, tags, relations, spaces, steps = [column[start:end] for column in columns]
        heads = [(leaf + step) & _BITS if step else None for leaf, step in enumerate(steps)]
        arcs = Arcs((*heads,), (*map(_relation, relations),))
        if len(arcs.top_down()) < end - start or "" in arcs.relations:
            return None
        tree = Tree(tokens, (Node(0, end - start),), tags, arcs)
        if any(map(str.isspace, tokens)):
            keep = [not token.isspace() for token in tokens]
            tree, positions = tree.select(keep), [*compress(positions, keep)]
            spaces = _spaced([*compress(spaces, keep)], positions)
        if "" in tree.tags or not root.kb_id_.startswith(TREES.mark(tree.tokens, "")[:-1]):
            return None
        found.append((positions, Passage(tree, spaces, gap)))
    return found


def _roots(group: SpanGroup) -> list[Span] | None:
    """Return each sentence's span, unless the group has tags that the tokens lack."""
    try:
        spans = [span for span in group if span.kb_id not in _phrase_marks]
    except (ValueError, IndexError):
        raise TREES.changed() from None
    roots = []
    for span in spans:
        if (mark := span.kb_id_).startswith(TREES.header):
            roots.append(span)
        elif mark.endswith(":tag"):
            return None
        else:
            _phrase_marks.add(span.kb_id)
    return roots


@lru_cache(maxsize=1024)
def _relation(label: str) -> str:
    """One that another parser has given is empty."""
    return "" if is_label_of_spacy(label) else ROOT if label == "ROOT" else label
