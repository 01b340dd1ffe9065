"""`doc.noun_chunks`, from the trees of a Doc that has our arcs.

spaCy's rule comes from the vocab, and in English and German it looks for relations that Universal
Dependencies lacks. So such a Doc gets our rule whenever it gets the group that marks the arcs.
"""

import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import srsly
import wrapt
from spacy.attrs import DEP, IDX
from spacy.glossary import GLOSSARY
from spacy.tokens import Doc, SpanGroup, Token
from spacy.tokens._dict_proxies import SpanGroups

from ..errors import NotParsedError
from ..trees import is_word
from ..trees.relations import UNIVERSAL_RELATIONS, without_subtype
from .sentences import is_leaf

# With the trees' key after it, the key of the group that marks a Doc's arcs as ours.
MARK_KEY = "headsup_arcs:"
_NOUN_PHRASES = "NP", "WHNP"
_POSSESSIVES = "'s", "’s", "'", "’"


def is_label_of_spacy(relation: str) -> bool:
    """Tell whether it is one that only spaCy's own parsers give, such as `dobj`."""
    return relation in GLOSSARY and without_subtype(relation).lower() not in UNIVERSAL_RELATIONS


def has_labels_of_spacy(doc: Doc) -> bool:
    hashes = np.unique(doc.to_array(DEP)).tolist()
    return any(is_label_of_spacy(doc.vocab.strings[number]) for number in hashes)


class _Phrase(NamedTuple):
    start: int
    end: int
    is_nominal: bool


@dataclass(frozen=True)
class NounChunks:
    """A syntax iterator over the trees that are stored under a key."""

    key: str

    def __call__(self, doc: Doc) -> Iterator[tuple[int, int, int]]:
        rule_of_spacy: Any = doc.vocab.get_noun_chunks
        if rule_of_spacy and has_labels_of_spacy(doc):
            return rule_of_spacy(doc)
        phrases = _phrases(doc, self.key)
        found = (_chunk(doc, phrases, at) for at, phrase in enumerate(phrases) if phrase.is_nominal)
        joined: list[list[int]] = []
        for start, end in sorted(filter(None, found)):
            if joined and start < joined[-1][1]:  # A merged token may lie in two.
                joined[-1][1] = max(end, joined[-1][1])
            else:
                joined.append([start, end])
        label = doc.vocab.strings.add("NP")
        return ((start, end, label) for start, end in joined)


def tokens_outside(doc: Doc, spans: Iterable[tuple[int, int]]) -> list[Token]:
    is_outside = np.ones(len(doc), bool)
    for start, end in spans:
        is_outside[start:end] = False
    return [doc[at] for at in np.flatnonzero(is_outside).tolist()]


def _phrases(doc: Doc, key: str) -> list[_Phrase]:
    """Return the trees' spans in preorder, over the tokens as they are now."""
    marked = (span[:2] for span in _spans_now(doc, doc.spans.get(MARK_KEY + key)))
    if key not in doc.spans or any(map(is_leaf, tokens_outside(doc, marked))):
        raise NotParsedError(
            "noun_chunks come from the trees, which some or all of this Doc lacks: Span.as_doc "
            "leaves them behind. Use span.noun_chunks, or parse the Doc again, with nlp(doc)."
        )
    nominal = {doc.vocab.strings[label] for label in _NOUN_PHRASES}
    return [_Phrase(a, b, label in nominal) for a, b, label in _spans_now(doc, doc.spans[key])]


def _spans_now(doc: Doc, group: SpanGroup | None) -> Iterator[tuple[int, int, int]]:
    """After tokens are merged or split, only a span's offsets in the text hold."""
    offsets = doc.to_array(IDX).tolist()
    for first, after, label in _offsets(group) if group else ():
        yield bisect_right(offsets, first) - 1, bisect_left(offsets, after), label


def _offsets(group: SpanGroup) -> list[tuple[int, int, int]]:
    try:
        spans = [group[index] for index in range(len(group))]
    except IndexError:  # spaCy makes no Span past the end of a Doc that merging has shortened.
        return _saved_offsets(group)
    return [(span.start_char, span.end_char, span.label) for span in spans]


def _saved_offsets(group: SpanGroup) -> list[tuple[int, int, int]]:
    """This takes longer than parsing a sentence, as srsly searches the installed packages twice."""
    saved = srsly.msgpack_loads(group.to_bytes())["spans"]
    rows = (struct.unpack(">QQQllll", packed) for packed in saved)
    return [(first, after, label) for _, _, label, _, _, first, after in rows]


def _chunk(doc: Doc, phrases: Sequence[_Phrase], index: int) -> tuple[int, int] | None:
    """Return a noun phrase that has none in it, or else its own words round its head, if any."""
    start, end, _ = phrases[index]
    later = map(phrases.__getitem__, range(index + 1, len(phrases)))
    below = list(takewhile(lambda phrase: phrase.start < end, later))
    # In "the king's hat", the owner is part of the chunk, as it is in spaCy's.
    inner = [
        (a, b)
        for a, b, is_nominal in below
        if is_nominal and not (a == start and b < end and doc[b - 1].text.lower() in _POSSESSIVES)
    ]
    if not inner:
        return start, end
    head = doc[start:end].root.i
    if any(a <= head < b for a, b in inner):
        return None
    for first, after, _ in below:
        if not first <= head < after and any(first <= a and b <= after for a, b in inner):
            start, end = (max(start, after), end) if first < head else (start, min(end, first))
    words = [at for at in range(start, end) if at == head or is_word(doc[at].text)]
    return words[0], words[-1] + 1


@wrapt.patch_function_wrapper(SpanGroups, "__setitem__")
def _give_the_rule(store: Any, groups: SpanGroups, arguments: Any, options: Any) -> None:
    """spaCy saves no rule with a Doc, and this is where every way to read or copy one meets."""
    store(*arguments, **options)
    if isinstance(key := arguments[0], str) and key.startswith(MARK_KEY):
        doc: Any = groups.doc_ref()
        doc.noun_chunks_iterator = NounChunks(key.removeprefix(MARK_KEY))


@wrapt.patch_function_wrapper(SpanGroups, "to_bytes")
def _save_the_rule(save: Any, groups: SpanGroups, arguments: Any, options: Any) -> bytes:
    """A Doc from `Span.as_doc` has our rule and no group. It is saved with an empty one."""
    doc: Any = groups.doc_ref()
    if isinstance(rule := getattr(doc, "noun_chunks_iterator", None), NounChunks):
        groups.setdefault(MARK_KEY + rule.key)
    return save(*arguments, **options)


def has_our_rule(doc: Any, key: str) -> bool:
    return doc.noun_chunks_iterator == NounChunks(key)


def drop_our_rule(doc: Any, key: str) -> None:
    doc.spans.pop(MARK_KEY + key, None)
    if has_our_rule(doc, key):
        doc.noun_chunks_iterator = doc.vocab.get_noun_chunks
