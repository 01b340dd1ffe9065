"""Reading what a spacy-transformers component has already computed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from spacy_transformers import TransformerData
from thinc.api import to_numpy, xp2torch

from ...encoders.encoder import Encoder
from ...encoders.pieces import Encoded, Piece, cut_into_pieces
from ...encoders.reducing import heads_by_layer, reduce_to_words
from ...parsing.method import Output
from ...trees import Sentence
from ...trees.cleaning import Cleaned
from ..sentences import PlacedSentence

_BATCH_PIECES = 32


def _data(doc: Doc) -> TransformerData | None:
    data = doc._.trf_data if Doc.has_extension("trf_data") else None
    return data if isinstance(data, TransformerData) else None


def _windows(doc: Doc, output: Output) -> "_Windows | None":
    """Return the Doc's output, if it has that for the tokens that it has now."""
    data = _data(doc)
    is_usable = data is not None and output in data.model_output and len(data.align) == len(doc)
    return _Windows(data) if is_usable else None


def drop_attention(doc: Doc) -> None:
    data = _data(doc)
    if data is not None and "attentions" in data.model_output:
        rest = type(data.model_output)()
        for key, value in data.model_output.items():
            if key != "attentions":
                rest[key] = value
        data.model_output = rest


@dataclass
class _Windows:
    """One Doc's transformer output: a row of wordpieces for each window."""

    data: Any

    @cached_property
    def wordpieces(self) -> list[dict[int, list[int]]]:
        """Return each token's wordpieces in each window that has it."""
        row_length = self.data.wordpieces.input_ids.shape[1]
        flat = iter(to_numpy(self.data.align.data).ravel().tolist())
        tokens: list[dict[int, list[int]]] = []
        for count in to_numpy(self.data.align.lengths).tolist():
            tokens.append({})
            for _ in range(count):
                window, wordpiece = divmod(next(flat), row_length)
                tokens[-1].setdefault(window, []).append(wordpiece)
        return tokens

    def best_window(self, positions: Sequence[int]) -> int | None:
        """Return the window that holds these tokens most centrally, if one holds them all."""
        aligned = [self.wordpieces[at] for at in positions if self.wordpieces[at]]
        lengths = self.data.wordpieces.lengths
        return max(
            sorted(set.intersection(*map(set, aligned))),
            key=lambda row: min(aligned[0][row][0], lengths[row] - aligned[-1][row][-1]),
            default=None,
        )

    def encode(
        self,
        piece: Piece,
        positions: Sequence[int],
        window: int,
        heads: Sequence[int],
        layers: Sequence[int],
    ) -> Encoded:
        by_token = [self.wordpieces[position].get(window, []) for position in positions]
        used = [wordpiece for wordpieces in by_token for wordpiece in wordpieces]
        part = slice(min(used), max(used) + 1)
        alignment = np.zeros((len(by_token), part.stop - part.start), bool)
        for token, wordpieces in enumerate(by_token):
            alignment[token, [wordpiece - part.start for wordpiece in wordpieces]] = True
        output, attention, states = self.data.model_output, None, None
        if heads:
            arrays = output["attentions"]
            wanted = heads_by_layer(heads, arrays[0].shape[1]).items()
            attention = torch.cat(
                [xp2torch(arrays[at][window, :, part, part][kept]) for at, kept in wanted]
            )
        if layers:
            arrays = output["hidden_states"]
            states = torch.stack(
                [xp2torch(arrays[at][window, part].copy()) for at in layers], dim=1
            )
        return reduce_to_words(piece, alignment, attention, states, layers)


class UpstreamOutput:
    """A source that reads `doc._.trf_data`. A sentence that no window holds whole is cut.

    The model is run again for a sentence that it has not read, or whose end a window has cut off.
    """

    def __init__(
        self,
        docs: Sequence[Doc],
        placed: Sequence[Sequence[PlacedSentence]],
        output: Output,
        encoder: Encoder,
    ) -> None:
        self._encoder = encoder
        self._places: dict[int, tuple[_Windows, Sequence[int]]] = {}
        by_doc = zip((_windows(doc, output) for doc in docs), placed, strict=True)
        for index, (windows, place) in enumerate((w, s) for w, each in by_doc for s in each):
            words = (place.positions[leaf] for leaf in place.sentence.word_positions)
            is_as_read = not Cleaned.of(place.sentence).is_changed
            if windows and is_as_read and all(windows.wordpieces[position] for position in words):
                self._places[index] = windows, place.positions

    def read(
        self, sentences: Sequence[Sentence], heads: Sequence[int], layers: Sequence[int]
    ) -> Iterator[list[Encoded]]:
        unread = [
            Sentence((), ()) if index in self._places else sentence
            for index, sentence in enumerate(sentences)
        ]
        yield from self._encoder.read(unread, heads, layers)
        pending = [piece for piece in cut_into_pieces(sentences) if piece.index in self._places]
        batch = []
        while pending:
            piece = pending.pop()
            windows, positions = self._places[piece.index]
            positions = positions[piece.start : piece.start + len(piece.sentence)]
            window = windows.best_window(positions)
            if window is None:
                pending += [half for half in piece.halves() if half.sentence.words]
            else:
                batch.append(windows.encode(piece, positions, window, heads, layers))
            if len(batch) == _BATCH_PIECES or not pending:
                yield batch
                batch = []
