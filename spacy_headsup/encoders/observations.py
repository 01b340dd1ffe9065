"""What the parsers know of a piece of text: its heads' trees, attention and hidden states."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import torch
from jaxtyping import Float

from ..charts.heads import HeadCharts, head_charts
from ..evaluation.baselines import split_top_down
from ..progress import progress_bar
from ..trees import Node, Sentence, Tree, with_punctuation
from .identity import EncoderIdentity
from .pieces import Piece, Source


@dataclass(frozen=True)
class Observation:
    piece: Piece
    charts: HeadCharts
    states: Float[torch.Tensor, "tokens layers width"]
    # The mean attention of the linking heads, where they were asked for.
    links: Float[np.ndarray, "words words"] | None = None
    # The span scorer's chart, where it has been worked out for a whole batch.
    span_scores: Float[np.ndarray, "words+1 words+1"] | None = None

    @property
    def sentence(self) -> Sentence:
        return self.piece.sentence

    def with_heads(self, heads: Sequence[int]) -> "Observation":
        rows = (array[list(heads)] for array in vars(self.charts).values())
        return replace(self, charts=HeadCharts(*rows))


# Gives the nodes over a piece's words, counted from its first word.
Decoder = Callable[[Observation], Sequence[Node]]


def linking_heads(encoder: EncoderIdentity) -> range:
    """Return the heads of layers 6 to 10 of 12, or of those at the same depths.

    The best depth varies with the encoder. In the two default ones it is layers 8 and 9.
    """
    is_default = encoder.model_type in ("roberta", "xlm-roberta") and encoder.layers == 12
    first, last = (layer * encoder.layers // 12 for layer in ((7, 8) if is_default else (5, 9)))
    return range(first * encoder.heads_per_layer, (last + 1) * encoder.heads_per_layer)


def observe(
    source: Source,
    sentences: Sequence[Sentence],
    *,
    heads: Sequence[int] = (),
    linking: Sequence[int] = (),
    layers: Sequence[int] = (),
    rank: bool = False,
    progress: str = "",
) -> Iterator[Observation]:
    """Yield the sentences' pieces in any order. Attention is dropped after each batch.

    The charts' rows are the heads in ascending order. `progress` names a progress bar.
    """
    read = sorted({*heads, *linking})
    charted, linked = (np.searchsorted(read, sorted(some)) for some in (heads, linking))
    with progress_bar(description=progress, total=len(sentences), show=bool(progress)) as bar:
        for batch in source.read(sentences, read, layers):
            attention = [item.attention[charted] for item in batch]
            charts = head_charts(attention, rank=rank, threads=torch.get_num_threads())
            for item, chart in zip(batch, charts, strict=True):
                links = item.attention[linked].mean(axis=0) if linking else None
                yield Observation(item.piece, chart, item.states, links)
            bar.update(sum(item.piece.start == 0 for item in batch))


def assemble_trees(
    sentences: Sequence[Sentence], observations: Iterable[Observation], decode: Decoder
) -> list[Tree]:
    """Decode each piece, join each sentence's pieces, and put the punctuation back."""
    decoded: list[list[tuple[Piece, Sequence[Node]]]] = [[] for _ in sentences]
    for observation in observations:
        decoded[observation.piece.index].append((observation.piece, decode(observation)))
    return [
        with_punctuation(sentence.tokens, sentence.word_positions, _joined(pieces))
        for sentence, pieces in zip(sentences, decoded, strict=True)
    ]


def _joined(decoded: list[tuple[Piece, Sequence[Node]]]) -> list[Node]:
    decoded.sort(key=lambda pair: pair[0].start)
    edges = [0, *accumulate(len(piece.sentence.word_positions) for piece, _ in decoded)]
    # Pieces come from cutting in half, so they are joined in halves. No method vouches for that.
    joins = split_top_down(len(decoded), lambda first, last: (first + last) // 2)
    nodes = [Node(edges[a], edges[b], confidence=float(b - a == len(decoded))) for a, b in joins]
    for offset, (_, own) in zip(edges, decoded, strict=False):
        nodes += [node._replace(start=node.start + offset, end=node.end + offset) for node in own]
    return nodes
