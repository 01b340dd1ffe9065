"""A Doc's sentences with their tags and arcs, and without their phrases, which are slow to read."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from spacy.attrs import DEP, HEAD, ORTH, SPACY, TAG
from spacy.tokens import Doc, Span, SpanGroup

from ..queries.clauses import Passage
from ..trees import Arcs, Node, Tree
from ..trees.relations import ROOT
from ..trees.tree import WORD_TAG
from .codec import TREES, read_group
from .noun_chunks import MARK_KEY, is_label_of_spacy

_COLUMNS: Any = [ORTH, TAG, DEP, HEAD, SPACY]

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
    table, name_of = doc.to_array(_COLUMNS), doc.vocab.strings.__getitem__
    words, tags, relations = ([*map(name_of, column)] for column in table[:, :3].T.tolist())
    steps, spaces = table[:, 3:].view("int64").T.tolist()
    tags = [tag or WORD_TAG for tag in tags] if "" in tags else tags
    found, end = list[Placed](), 0
    for root in roots:
        start, gap, end = root.start, "".join(words[end : root.start]), root.end
        tokens = words[start:end]
        if any(map(str.isspace, tokens)):
            positions: Sequence[int] = [at for at in range(start, end) if not words[at].isspace()]
            tokens, *rest = ([c[at] for at in positions] for c in (words, tags, relations, spaces))
            rest[2] = _spaced(rest[2], positions)
        else:
            positions, rest = range(start, end), [c[start:end] for c in (tags, relations, spaces)]
        is_same = root.kb_id_.startswith(TREES.mark(tokens, "")[:-1])
        if not (is_same and (arcs := _arcs(positions, steps, rest[1]))):
            return None
        tree = Tree((*tokens,), (Node(0, len(tokens)),), (*rest[0],), arcs)
        found.append((positions, Passage(tree, rest[2], gap)))
    return found


def _roots(group: SpanGroup) -> list[Span] | None:
    """Return each sentence's span, unless the group has tags that the tokens lack."""
    with TREES.expecting_same_tokens():
        spans = [*group]
    marks = [span.kb_id_ for span in spans]
    if any(mark.endswith(":tag") for mark in set(marks)):
        return None
    return [span for span, mark in zip(spans, marks, strict=True) if mark.startswith(TREES.header)]


@lru_cache(maxsize=1024)
def _is_ours(relation: str) -> bool:
    return bool(relation) and not is_label_of_spacy(relation)


def _arcs(positions: Sequence[int], steps: Sequence[int], labels: Iterable[str]) -> Arcs | None:
    """Return None if a user's edits have left no tree."""
    relations = tuple([ROOT if label == "ROOT" else label for label in labels])
    try:
        leaf_of = {at: leaf for leaf, at in enumerate(positions)}
        heads = [leaf_of[at + steps[at]] if steps[at] else None for at in positions]
    except KeyError:
        return None
    arcs = Arcs((*heads,), relations)
    is_tree = len(arcs.top_down()) == len(heads)
    return arcs if is_tree and all(map(_is_ours, set(relations))) else None
