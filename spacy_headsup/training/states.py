"""An encoder's hidden states in the store, so that it reads no sentence twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..encoders.encoder import Encoder
from ..encoders.pieces import Encoded, Piece, by_length
from ..trees import Sentence
from .store import Row, Store


@dataclass(frozen=True)
class StoredPiece:
    """It stands for an `Encoded`, whose states are read when they are asked for."""

    piece: Piece
    row: Row
    layers: Sequence[int]

    def with_layers(self, wanted: Sequence[int]) -> Encoded:
        states = torch.tensor(self.row.read()["states"]).float()
        return Encoded(self.piece, states=states, layers=self.layers).with_layers(wanted)


@dataclass(frozen=True)
class StoredStates:
    """A source for several parsers, whose layers are all among these."""

    encoder: Encoder
    layers: Sequence[int]
    folder: Path
    progress: str = ""

    def pieces(self, sentences: Sequence[Sentence]) -> list[StoredPiece]:
        """Return the sentences' pieces in order."""

        def make(new: Sequence[Sentence]) -> Iterator[tuple[int, dict[str, Any]]]:
            for encoded in chain.from_iterable(self.encoder.read(new, (), self.layers)):
                yield encoded.piece.index, row_of(encoded)

        store = Store(self.folder, "states", *made_by(self.encoder, self.layers))
        found = with_pieces(sentences, store.rows(sentences, make, self.progress))
        return [StoredPiece(piece, row, self.layers) for piece, row in found]

    def read(
        self, sentences: Sequence[Sentence], heads: Sequence[int], layers: Sequence[int]
    ) -> Iterator[list[Encoded]]:
        for batch in by_length(self.pieces(sentences)):
            yield [stored.with_layers(layers) for stored in batch]


def made_by(encoder: Encoder, layers: Sequence[int]) -> tuple[object, ...]:
    return encoder.identity.fingerprint, encoder.int8, list(layers)


def compact(states: Tensor) -> Tensor:
    limit = torch.finfo(torch.float16).max
    return states.float().clamp(-limit, limit).to("cpu", torch.float16)


def row_of(encoded: Encoded) -> dict[str, Any]:
    row = {"start": encoded.piece.start, "end": encoded.piece.start + len(encoded.piece.sentence)}
    return row | {"states": compact(encoded.states).numpy()} if encoded.layers else row


def with_pieces(
    sentences: Sequence[Sentence], rows: Sequence[Sequence[Row]]
) -> Iterator[tuple[Piece, Row]]:
    for index, (sentence, its_rows) in enumerate(zip(sentences, rows, strict=True)):
        edges = [(read["start"], read["end"]) for read in map(Row.read, its_rows)]
        for (start, end), row in sorted(zip(edges, its_rows, strict=True)):
            yield Piece(index, start, sentence.slice(start, end)), row
