"""Windows for an upstream transformer that keep each sentence whole."""

from collections.abc import Iterable
from itertools import pairwise

from spacy.tokens import Doc, Span

from ...encoders.pieces import cut_into_pieces
from ..sentences import placed_sentences


def whole_sentences(docs: Iterable[Doc]) -> list[list[Span]]:
    """Give the transformer the text that our own encoder would read. Docs are not changed."""
    return [_windows(doc) for doc in docs]


def _windows(doc: Doc) -> list[Span]:
    edges = []
    for placed in placed_sentences(doc):
        cuts = [piece.start for piece in cut_into_pieces([placed.sentence])[1:]]
        for start, end in pairwise([0, *cuts, len(placed.positions)]):
            edges.append((placed.positions[start], placed.positions[end - 1] + 1))
    if not edges:
        return [doc[:]] if len(doc) else []
    # spacy-transformers misaligns a Doc unless its first and last tokens are in some window.
    edges = [(0, edges[0][0]), *edges, (edges[-1][1], len(doc))]
    return [doc[start:end] for start, end in edges if start < end]
