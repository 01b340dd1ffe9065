"""Hidden states kept on disk and read a piece at a time, so that memory stays flat."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from ..corpus.records import in_groups
from ..io.formats import Format
from ..io.writing import write_file
from ..progress import progress_bar
from ..trees import Sentence
from .encoder import Encoder
from .pieces import Encoded, Piece, compact

_FORMAT = Format("headsup-states")
_SHARD_SENTENCES = 500


@dataclass(frozen=True)
class StoredPiece:
    piece: Piece
    shard: Path
    offset: int
    layers: Sequence[int]

    def __len__(self) -> int:
        return len(self.piece.sentence.word_positions)

    def read(self, layers: Sequence[int]) -> Encoded:
        with safetensors.safe_open(self.shard, "pt") as shard:
            rows = shard.get_slice("states")[self.offset : self.offset + len(self.piece.sentence)]
            return Encoded(self.piece, states=rows.float()).with_layers(self.layers, layers)


@dataclass(frozen=True)
class StoredStates:
    """A source for several parsers, whose layers are all among these. The encoder runs once."""

    encoder: Encoder
    layers: Sequence[int]
    folder: Path
    progress: str = ""

    def read(
        self, sentences: Sequence[Sentence], heads: Sequence[int], layers: Sequence[int]
    ) -> Iterator[list[Encoded]]:
        stored = store_states(self.encoder, sentences, self.layers, self.folder, self.progress)
        for batch in in_groups(sorted(stored, key=len), len, 64, 800):
            yield [own.read(layers) for own in batch]


def store_states(
    encoder: Encoder,
    sentences: Sequence[Sentence],
    layers: Sequence[int],
    folder: Path,
    progress: str = "",
) -> list[StoredPiece]:
    """Return the sentences' pieces in order. A shard that is in the folder is not made again."""
    stored = []
    with progress_bar(description=progress, total=len(sentences), show=bool(progress)) as bar:
        for first in range(0, len(sentences), _SHARD_SENTENCES):
            own = sentences[first : first + _SHARD_SENTENCES]
            source = encoder.identity.fingerprint, encoder.int8, list(layers)
            key = json.dumps([source, [(sentence.tokens, sentence.spaces) for sentence in own]])
            shard = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.safetensors"
            if not shard.exists():
                _write_shard(shard, [e for batch in encoder.read(own, (), layers) for e in batch])
            with _FORMAT.expecting_fields(shard), safetensors.safe_open(shard, "pt") as file:
                places = _FORMAT.checked(shard, json.loads(file.metadata()["headsup"]))["pieces"]
            offsets = accumulate((end - start for _, start, end in places), initial=0)
            for (index, start, end), offset in zip(places, offsets, strict=False):
                piece = Piece(first + index, start, own[index].slice(start, end))
                stored.append(StoredPiece(piece, shard, offset, layers))
            bar.update(len(own))
    return stored


def _write_shard(path: Path, encoded: list[Encoded]) -> None:
    encoded.sort(key=lambda item: (item.piece.index, item.piece.start))
    pieces = [item.piece for item in encoded]
    places = [(own.index, own.start, own.start + len(own.sentence)) for own in pieces]
    states = compact(torch.cat([item.states for item in encoded] or [torch.empty(0)]))
    metadata = {"headsup": json.dumps(_FORMAT.record({"pieces": places}))}
    write_file(path, safetensors.torch.save({"states": states}, metadata))
