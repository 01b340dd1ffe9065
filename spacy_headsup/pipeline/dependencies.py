"""Arcs in spaCy's own `token.head` and `token.dep`, and how ours are told from another component's.

A SpanGroup marks them as ours: a span for each sentence, whose `kb_id` is its arcs' checksum.
"""

import zlib
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import NotParsedError
from ..trees import Arcs
from ..trees.arcs import ANY_RELATION
from ..trees.relations import ROOT
from .groups import GroupFormat, StoredSentence
from .hashes import Hashes
from .noun_chunks import (
    MARK_KEY,
    drop_our_rule,
    has_labels_of_spacy,
    has_our_rule,
    is_label_of_spacy,
    tokens_outside,
)
from .sentences import give_boundaries, is_leaf

_MARKS = GroupFormat("headsup-arcs:1:", "label_", "dependencies", "headsup_parser")
# Programs that are written for spaCy look for this spelling.
_SPACY_ROOT = "ROOT"
_COLUMNS: Any = [HEAD, DEP]

# A sentence's words, the index in its Doc of each, and their arcs.
PlacedArcs = tuple[Sequence[str], Sequence[int], Arcs]


def store_dependencies(
    doc: Doc, sentences: Sequence[PlacedArcs] | None, key: str, prefix: str, hashes: Hashes
) -> bool:
    """Put the arcs, or none, on the tokens in place of our earlier ones. Tell if they are there."""
    if len(doc) and doc.has_annotation(DEP):
        if not _are_ours(doc, key):
            # Ours, edited, are still in labels that spaCy's rule for noun chunks may misread.
            if sentences is None or has_labels_of_spacy(doc):
                drop_our_rule(doc, key)
            return False
        if sentences is None:
            _clear(doc)
    if sentences is None:
        drop_our_rule(doc, key)
        return False
    rows = _rows(doc, sentences, hashes)
    doc.from_array(_COLUMNS, rows)
    marks = []
    for words, positions, _ in sentences:
        start, end = positions[0], positions[-1] + 1
        mark = _MARKS.mark(words, prefix)
        marks.append(Span(doc, start, end, mark, None, None, _checksum(rows[start:end])))
    doc.spans[MARK_KEY + key] = SpanGroup(doc, name=MARK_KEY + key, spans=marks)
    return True


def _rows(doc: Doc, sentences: Sequence[PlacedArcs], hashes: Hashes) -> Any:
    """Return each token's step to its head, and its relation's hash."""
    steps, relations = [0] * len(doc), [0] * len(doc)
    for _, positions, arcs in sentences:
        for at, head, name in zip(positions, arcs.heads, arcs.relations, strict=True):
            relations[at] = hashes[_SPACY_ROOT if name == ROOT else name]
            if head is not None:
                steps[at] = positions[head] - at
    rows = np.empty((len(doc), 2), np.uint64)
    rows.view(np.int64)[:, 0], rows[:, 1] = steps, relations
    if sum(len(positions) for _, positions, _ in sentences) < len(doc):
        give_boundaries(doc, [positions[0] for _, positions, _ in sentences])
        _attach_spaces(doc, [at for _, positions, _ in sentences for at in positions], rows)
    return rows


def _attach_spaces(doc: Doc, leaves: Sequence[int], rows: np.ndarray) -> None:
    """spaCy reads the sentences from the heads, so white space hangs on a leaf of its sentence."""
    add, steps = doc.vocab.strings.add, rows.view(np.int64)[:, 0]
    starts = [sentence.start for sentence in doc.sents]
    for start, end in pairwise([*starts, len(doc)]):
        for at in (start + np.flatnonzero(rows[start:end, 1] == 0)).tolist():
            after = bisect_left(leaves, at)
            near = leaves[max(after - 1, 0) : after + 1]
            head = next((leaf for leaf in near if start <= leaf < end), start)
            if rows[head, 1] == add("punct"):  # `span.root` passes over a mark with no children.
                head += int(steps[head])
            steps[at], rows[at, 1] = head - at, add(_SPACY_ROOT if head == at else ANY_RELATION)


def _checksum(rows: np.ndarray) -> str:
    return f"{zlib.crc32(rows.astype('<u8').tobytes()) & 0xFFFF:04x}"


def _are_ours(doc: Doc, key: str) -> bool:
    group = doc.spans.get(MARK_KEY + key)
    if not group:  # `Span.as_doc` keeps the rule for noun chunks, and no spans.
        return has_our_rule(doc, key) and not has_labels_of_spacy(doc)
    try:
        marks = [group[sentence.first] for sentence in _MARKS.sentences(group)]
    except NotParsedError:  # Merging or splitting tokens has rewritten the arcs.
        return not has_labels_of_spacy(doc)
    rows, others = doc.to_array(_COLUMNS), tokens_outside(doc, ((m.start, m.end) for m in marks))
    is_same = all(_checksum(rows[mark.start : mark.end]) == mark.kb_id_ for mark in marks)
    return is_same and not any(token.dep and is_leaf(token) for token in others)


def _clear(doc: Doc) -> None:
    """spaCy forgets a token's children only when it is given relations, and then the sentences."""
    starts = doc.to_array(SENT_START)
    rows: Any = np.zeros((len(doc), 2), np.uint64)
    rows[:, 1] = doc.vocab.strings.add(_SPACY_ROOT)
    doc.from_array(_COLUMNS, rows)
    rows[:, 1] = starts
    doc.from_array([DEP, SENT_START], rows)


def read_dependencies(sentence: StoredSentence, prefix: str) -> Arcs | None:
    """Return the arcs that we put on its tokens, with a user's edits if they still make a tree."""
    doc, positions = sentence.group.doc, sentence.positions
    try:
        if _MARKS.sentence_at(doc, prefix, positions[0]).positions != positions:
            return None
    except NotParsedError:
        return None
    leaves, tokens = {at: leaf for leaf, at in enumerate(positions)}, [doc[at] for at in positions]
    heads = [leaves.get(token.head.i) for token in tokens]
    relations = tuple(ROOT if token.dep_ == _SPACY_ROOT else token.dep_ for token in tokens)
    if None in heads or "" in relations or any(map(is_label_of_spacy, relations)):
        return None
    arcs = Arcs(tuple(None if head == at else head for at, head in enumerate(heads)), relations)
    return arcs if len(arcs.top_down()) == len(positions) else None
