"""Telling a program that reads labels that its trees have none."""

import warnings
from weakref import WeakSet

from ...errors import HeadsupWarning
from ...trees import is_word
from ...trees.tree import PHRASE_LABEL
from ..groups import StoredSentence

_UNLABELLED = (
    "These trees are unlabelled, so every phrase is X. For NP, VP and the like, add the component "
    'with config={"labels": True}, or parse with --labels.'
)
# One warning for each pipeline. Its vocabulary takes no weak reference, but its tables do.
_told: WeakSet[object] = WeakSet()


def warn_if_unlabelled(sentence: StoredSentence, stacklevel: int) -> None:
    """A sentence with no word is an X with labels too, so it tells nothing."""
    doc = sentence.group.doc
    if doc.vocab.lookups in _told:
        return
    spans = (sentence.group[sentence.first + at] for at in range(len(sentence.spans)))
    words = (is_word(doc[at].text) for at in sentence.positions)
    if all(span.label_ == PHRASE_LABEL for span in spans) and any(words):
        _told.add(doc.vocab.lookups)
        warnings.warn(_UNLABELLED, HeadsupWarning, stacklevel=stacklevel + 1)
