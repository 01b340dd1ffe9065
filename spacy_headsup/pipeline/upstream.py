"""Reading what a spacy-transformers component has already computed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy_transformers import Transformer, TransformerData
from thinc.api import to_numpy, xp2torch

from ..encoders.pieces import Encoded, Piece, cut_into_pieces, heads_by_layer, reduce_to_words
from ..errors import ConfigError
from ..trees import Sentence
from .sentences import PlacedSentence

_BATCH_PIECES = 32


def find_upstream(
    nlp: Language, parser: object, name: str | None, output: str
) -> Transformer | None:
    """Return the transformer before the parser, if it gives `output`.

    `output` is "attentions" or "hidden_states". A named one must give it, and "" names none.
    """
    earlier = {}
    for component_name, component in nlp.components:
        if component is parser:
            break
        if isinstance(component, Transformer):
            earlier[component_name] = component
    if not name:
        giving = [component for component in earlier.values() if _gives(component, output)]
        return giving[-1] if giving and name is None else None
    if name not in earlier:
        raise ConfigError(
            f"upstream is {name!r}, but no spacy-transformers component of that name comes before "
            "the parser. Add one, or leave `upstream` out and the parser runs its own encoder."
        )
    if not _gives(earlier[name], output):
        raise ConfigError(
            f"The upstream {name!r} gives no {output}. Set output_{output} = true in "
            f"[components.{name}.model.transformer_config], or leave `upstream` out."
        )
    return earlier[name]


def _gives(component: Any, output: str) -> bool:
    if component.model.transformer is None:
        return bool(component.model._init_transformer_config.get(f"output_{output}"))
    return bool(getattr(component.model.transformer.config, f"output_{output}", False))


def _data(doc: Doc) -> TransformerData | None:
    data = doc._.trf_data if Doc.has_extension("trf_data") else None
    return data if isinstance(data, TransformerData) else None


def has_output(doc: Doc, output: str) -> bool:
    """Tell whether the Doc holds this output, for the tokens that it has now."""
    data = _data(doc)
    return data is not None and output in data.model_output and len(data.align) == len(doc)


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
        if not aligned:
            return 0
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
        own = [self.wordpieces[position].get(window, []) for position in positions]
        used = [wordpiece for wordpieces in own for wordpiece in wordpieces] or [0]
        part = slice(min(used), max(used) + 1)
        alignment = np.zeros((len(own), part.stop - part.start), bool)
        for token, wordpieces in enumerate(own):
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
        return reduce_to_words(piece, alignment, attention, states)


class UpstreamOutput:
    """A source that reads `doc._.trf_data`. A sentence that no window holds whole is cut."""

    def __init__(self, docs: Sequence[Doc], placed: Sequence[Sequence[PlacedSentence]]) -> None:
        self._places = [
            (windows, sentence.positions)
            for windows, own in zip((_Windows(_data(doc)) for doc in docs), placed, strict=True)
            for sentence in own
        ]

    def read(
        self, sentences: Sequence[Sentence], heads: Sequence[int], layers: Sequence[int]
    ) -> Iterator[list[Encoded]]:
        pending, batch = cut_into_pieces(sentences), []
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
