"""What fitting reads of a piece of text: every head's trees, the links, and hidden states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from jaxtyping import Float

from ..charts.attention import AttentionCharts, attention_charts
from ..cues.scores import Attention
from ..encoders.encoder import Encoder
from ..encoders.pieces import Encoded, Piece
from ..progress import progress_bar
from ..trees import Sentence
from .states import compact, made_by, row_of, with_pieces
from .store import Store


@dataclass(frozen=True)
class Observation:
    # Without its attention, and with its states in 16 bits.
    encoded: Encoded
    charts: AttentionCharts
    links: Float[np.ndarray, "words words"]

    @property
    def piece(self) -> Piece:
        return self.encoded.piece

    @property
    def sentence(self) -> Sentence:
        return self.piece.sentence

    def attention(self, heads: Sequence[int]) -> Attention:
        return Attention(np.concatenate(self.charts.heights[list(heads)]), self.links)


def observe(
    encoder: Encoder,
    sentences: Sequence[Sentence],
    *,
    layers: Sequence[int] = (),
    rank: bool = False,
    progress: str = "",
) -> Iterator[Observation]:
    """Yield the sentences' pieces in any order. `progress` names a progress bar."""
    heads, linking = range(encoder.identity.heads), encoder.identity.linking_heads
    with progress_bar(description=progress, total=len(sentences), show=bool(progress)) as bar:
        for batch in encoder.read(sentences, heads, layers):
            attention = [encoded.attention for encoded in batch]
            charts = attention_charts(attention, rank=rank, threads=torch.get_num_threads())
            for encoded, chart in zip(batch, charts, strict=True):
                links = encoded.attention[linking].mean(axis=0)
                states = compact(encoded.states) if layers else None
                yield Observation(
                    Encoded(encoded.piece, states=states, layers=layers), chart, links
                )
            bar.update(sum(encoded.piece.start == 0 for encoded in batch))


def observe_all_heads(
    encoder: Encoder,
    sentences: Sequence[Sentence],
    *,
    layers: Sequence[int] = (),
    rank: bool = False,
    store: Path | None = None,
    progress: str = "",
) -> list[Observation]:
    """Return them in the sentences' order. What is in the `store` folder is not made again."""
    if store is None:
        seen = observe(encoder, sentences, layers=layers, rank=rank, progress=progress)
        return sorted(seen, key=lambda found: (found.piece.index, found.piece.start))

    def make(new: Sequence[Sentence]) -> Iterator[tuple[int, dict[str, Any]]]:
        for seen in observe(encoder, new, layers=layers, rank=rank):
            more = {"charts": vars(seen.charts), "links": seen.links}
            yield seen.piece.index, row_of(seen.encoded) | more

    def read(piece: Piece, row: dict[str, Any]) -> Observation:
        states = torch.tensor(row["states"]) if layers else None
        encoded = Encoded(piece, states=states, layers=layers)
        return Observation(encoded, AttentionCharts(**row["charts"]), row["links"])

    rows = Store(store, "heads", rank, *made_by(encoder, layers)).rows(sentences, make, progress)
    return [read(piece, row.read()) for piece, row in with_pieces(sentences, rows)]
