"""What fitting reads of a piece of text: every head's trees, the links, and hidden states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int

from ..charts.heads import HeadCharts, head_charts
from ..progress import progress_bar
from ..trees import Sentence
from .encoder import Encoder
from .identity import EncoderIdentity
from .pieces import Piece


class Attention(NamedTuple):
    """Some heads' trees, and the mean attention of the linking heads."""

    trees: Int[np.ndarray, "trees gaps"]
    links: Float[np.ndarray, "words words"]


@dataclass(frozen=True)
class Observation:
    piece: Piece
    charts: HeadCharts
    links: Float[np.ndarray, "words words"]
    states: Float[torch.Tensor, "tokens layers width"]

    @property
    def sentence(self) -> Sentence:
        return self.piece.sentence

    def attention(self, heads: Sequence[int]) -> Attention:
        return Attention(np.concatenate(self.charts.heights[list(heads)]), self.links)


def linking_heads(encoder: EncoderIdentity) -> range:
    """Return the heads of layers 6 to 10 of 12, or of those at the same depths.

    The best depth varies with the encoder. In the two default ones it is layers 8 and 9.
    """
    is_default = encoder.model_type in ("roberta", "xlm-roberta") and encoder.layers == 12
    first, last = (layer * encoder.layers // 12 for layer in ((7, 8) if is_default else (5, 9)))
    return range(first * encoder.heads_per_layer, (last + 1) * encoder.heads_per_layer)


def observe(
    encoder: Encoder,
    sentences: Sequence[Sentence],
    *,
    layers: Sequence[int] = (),
    rank: bool = False,
    progress: str = "",
) -> Iterator[Observation]:
    """Yield the sentences' pieces in any order. `progress` names a progress bar."""
    heads, linking = range(encoder.identity.heads), linking_heads(encoder.identity)
    with progress_bar(description=progress, total=len(sentences), show=bool(progress)) as bar:
        for batch in encoder.read(sentences, heads, layers):
            attention = [item.attention for item in batch]
            charts = head_charts(attention, rank=rank, threads=torch.get_num_threads())
            for item, chart in zip(batch, charts, strict=True):
                links = item.attention[linking].mean(axis=0)
                yield Observation(item.piece, chart, links, item.states)
            bar.update(sum(item.piece.start == 0 for item in batch))
