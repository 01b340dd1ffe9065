"""A shipped small model while it is trained: its words' vectors come from an encoder's."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from projects.recipes.common.course import summed
from projects.recipes.common.reading import BatchReader, best_device
from projects.recipes.common.shards import read_sentences
from spacy_headsup.encoders.devices import seeded
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.networks import SmallModel
from spacy_headsup.parsing.small.wordpieces import LONGEST_PIECE
from spacy_headsup.training.student import WORD_SIZE, Student
from spacy_headsup.training.students import WORD_LAYER, commonest_words, read_alone

_HIDDEN_SIZE, _BATCH = 256, 2000


class Vocabulary(NamedTuple):
    words: Sequence[str]
    # It makes a row for the unknown word, and one for each of the others.
    embeddings: Callable[[], Float[Tensor, "words+1 width"]]


def whole_words(encoder: Encoder, shards: Sequence[Path], most: int) -> Vocabulary:
    """The commonest words, each with an early layer's state when it is read on its own."""
    spellings = commonest_words(summed(_count_tokens, shards), most)

    @torch.no_grad()
    def embeddings() -> Tensor:
        reader = BatchReader(encoder, [WORD_LAYER]).to(best_device())
        alone = read_alone([encoder.tokenizer.unk_token, *spellings.values()])
        parts = (alone[first : first + _BATCH] for first in range(0, len(alone), _BATCH))
        return torch.cat([reader.read(part)[1::2, 0] for part in parts])

    return Vocabulary(list(spellings), embeddings)


def wordpieces(encoder: Encoder, shards: Sequence[Path]) -> Vocabulary:
    """The text's pieces by their counts, and every character, each with its embedding."""
    tokenizer = encoder.tokenizer
    names = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    counts = summed(partial(_count_pieces, tokenizer), shards)
    found = {*counts, *(at for at, piece in enumerate(names) if len(piece) == 1)}
    ranked = sorted(found - set(tokenizer.all_special_ids), key=lambda at: (-counts[at], at))
    kept = [at for at in ranked if len(names[at]) <= LONGEST_PIECE]
    table = encoder.model.get_input_embeddings().weight.detach()
    return Vocabulary([names[at] for at in kept], lambda: table[[tokenizer.unk_token_id, *kept]])


def _count_tokens(shard: Path) -> Counter[str]:
    return Counter(chain.from_iterable(sentence.tokens for sentence in read_sentences(shard)))


def _count_pieces(tokenizer: Any, shard: Path) -> Counter[int]:
    texts = [sentence.text for sentence in read_sentences(shard)]
    rows = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
    return Counter(chain.from_iterable(rows))


class ReducingStudent(Student):
    """It learns what to keep of an encoder's vectors, which serves words that it seldom meets."""

    def start_from(self, table: Float[Tensor, "words+1 width"]) -> None:
        normalised = functional.layer_norm(table - table.mean(0), table.shape[1:])
        self.embeddings = nn.Buffer(normalised, persistent=False)
        with seeded(0):
            self.reducer = _Reducer(table.shape[1])

    def vectors_of(self, words: Int[Tensor, "*words"]) -> Float[Tensor, "*words size"]:
        return self.reducer(functional.embedding(words, self.embeddings))

    @torch.no_grad()
    def stored(self) -> SmallModel:
        self.word_vectors.copy_(torch.cat([*map(self.reducer, self.embeddings.split(_BATCH))]))
        model = super().stored()
        arrays = {k: array for k, array in model.arrays.items() if not k.startswith("reducer.")}
        return replace(model, arrays=arrays)


class _Reducer(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.inner = nn.Linear(size, WORD_SIZE + _HIDDEN_SIZE)
        self.outer = nn.Linear(_HIDDEN_SIZE, WORD_SIZE)

    def forward(self, embeddings: Tensor) -> Tensor:
        direct, hidden = self.inner(embeddings).split([WORD_SIZE, _HIDDEN_SIZE], -1)
        both = direct + self.outer(functional.dropout(functional.gelu(hidden), 0.1, self.training))
        return 0.5 * functional.layer_norm(both, [WORD_SIZE])
