"""`._.probability`: how likely any span is to be a phrase."""

from bisect import bisect_left

from spacy.tokens import Span

from ...errors import NotParsedError
from ...trees import is_word
from ...trees.tree import span_within
from ..codec import CHANCES, TREES
from ..sentences import is_leaf

_NONE = (
    "This Doc has trees, but no probabilities. Only headsup_parser gives them, and Doc.from_docs, "
    "Span.as_doc and JSON do not keep them. Parse it again, with nlp(doc)."
)


def probability(span: Span, prefix: str) -> float:
    """Punctuation at its edges does not count."""
    from ...parsing.alternatives import SpanChances

    doc, wanted = span.doc, [token.i for token in span if is_leaf(token)]
    if not wanted:
        return 0.0
    sentence = TREES.sentence_at(doc, prefix, wanted[0])
    first, last = sentence.positions[0], sentence.positions[-1]
    sentence.check_kept(*range(len(sentence.positions)))
    if wanted[-1] > last or len(wanted) == len(sentence.positions):
        return float(wanted[-1] == last)
    if not any(is_word(doc[at].text) for at in sentence.positions):
        return 0.0
    if (stored := sentence.group.attrs.get(CHANCES)) is None:
        raise NotParsedError(_NONE)
    start, end = (
        bisect_left(stored, at, key=lambda piece: piece[0][0]) for at in (first, last + 1)
    )
    pieces = [SpanChances(*piece) for piece in stored[start:end]]
    if wanted[0] <= pieces[0].leaves[0] and pieces[-1].leaves[-1] <= wanted[-1]:
        return 1.0
    places = ((piece, span_within(piece.leaves, (span.start, span.end))) for piece in pieces)
    touched = [(piece, (a, b)) for piece, (a, b) in places if a < b]
    return touched[0][0].rows().get(touched[0][1], 0.0) if len(touched) == 1 else 0.0
