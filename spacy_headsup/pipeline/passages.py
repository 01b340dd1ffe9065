"""A Doc's sentences with their tags and arcs, and without their phrases, which are slow to read."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

from spacy.attrs import DEP, HEAD, ORTH, SPACY, TAG
from spacy.tokens import Doc, SpanGroup

from ..queries.clauses import Passage
from ..trees import Arcs, Node, Tree
from ..trees.parts_of_speech import PENN_TAGS, UNIVERSAL_TAGS
from ..trees.relations import ROOT
from .codec import TREES, read_group
from .noun_chunks import MARK_KEY, is_label_of_spacy

_COLUMNS: Any = [ORTH, TAG, DEP, SPACY, HEAD]
# spaCy gives a step to the left as an unsigned number.
_BITS = 2**64 - 1

# The index in the Doc of each of a sentence's leaves, and the sentence.
Placed = tuple[Sequence[int], Passage]


def read_passages(doc: Doc, prefix: str) -> list[Placed]:
    group = TREES.find(doc, prefix)
    return passages_on_tokens(doc, group, prefix) or passages_of_trees(doc, group)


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


def passages_on_tokens(doc: Doc, group: SpanGroup, prefix: str) -> list[Placed] | None:
    """Read whole columns, where the tokens have our arcs and tags of our kind, as is usual."""
    *hashes, all_spaces, all_steps = doc.to_array(_COLUMNS).T.tolist()
    name_of: Any = doc.vocab.strings.__getitem__
    words, all_tags, labels = [tuple(map(name_of, column)) for column in hashes]
    columns: Any = words, all_tags, labels, all_spaces, all_steps
    try:
        marks = [*doc.spans[MARK_KEY + group.name]]
    except (LookupError, ValueError):  # It has none, or they run past tokens that were merged.
        return None
    known_tags = PENN_TAGS if doc.lang_ == "en" else UNIVERSAL_TAGS
    found: list[Placed] = []
    end = 0
    for mark in marks:
        start, gap, end = mark.start, "".join(words[end : mark.start]), mark.end
        positions: Sequence[int] = range(start, end)
        tokens, tags, relations, spaces, steps = [column[start:end] for column in columns]
        heads = [(leaf + step) & _BITS if step else None for leaf, step in enumerate(steps)]
        arcs = Arcs((*heads,), (*map(_relation, relations),))
        if gap.strip() or len(arcs.top_down()) < end - start or "" in arcs.relations:
            return None
        tree = Tree(tokens, (Node(0, end - start),), tags, arcs)
        if any(map(str.isspace, tokens)):
            keep = [not token.isspace() for token in tokens]
            tree, positions = tree.select(keep), [*compress(positions, keep)]
            spaces = _spaced([*compress(spaces, keep)], positions)
        checksum = TREES.mark(tree.tokens, prefix).removeprefix(TREES.header)
        if not (known_tags.issuperset(tree.tags) and mark.label_.endswith(checksum)):
            return None
        found.append((positions, Passage(tree, spaces, gap)))
    return None if "".join(words[end:]).strip() else found


@lru_cache(maxsize=1024)
def _relation(label: str) -> str:
    """One that another parser has given is empty."""
    return "" if is_label_of_spacy(label) else ROOT if label == "ROOT" else label
