"""The multilingual small model while it is trained: its pieces' vectors come from XLM-R's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from spacy_headsup.encoders.devices import seeded
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.networks import SmallDesign, SmallModel
from spacy_headsup.parsing.small.wordpieces import LONGEST_PIECE
from spacy_headsup.training.student import WORD_SIZE, Student

_HIDDEN_SIZE = 256


def vocabulary(encoder: Encoder, common: Iterable[str], rest: Iterable[str]) -> list[str]:
    """Return the pieces of these texts, those of `common` by their counts, and every character."""

    def counted(texts: Iterable[str]) -> Counter[int]:
        rows = encoder.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        return Counter(chain.from_iterable(rows))

    names = encoder.tokenizer.convert_ids_to_tokens(range(len(encoder.tokenizer)))
    counts, characters = counted(common), (at for at, piece in enumerate(names) if len(piece) == 1)
    found = {*counts, *counted(rest), *characters} - set(encoder.tokenizer.all_special_ids)
    ranked = (names[at] for at in sorted(found, key=lambda at: (-counts[at], at)))
    return [piece for piece in ranked if len(piece) <= LONGEST_PIECE]


class ReducingStudent(Student):
    """It learns what to keep of XLM-R's embeddings, which serves pieces that it never meets."""

    def __init__(self, design: SmallDesign) -> None:
        super().__init__(design)
        self.embeddings = torch.empty(0)

    def start_from(self, encoder: Encoder) -> None:
        rows = encoder.tokenizer.convert_tokens_to_ids(
            [encoder.tokenizer.unk_token, *self.design.words]
        )
        table = encoder.model.get_input_embeddings().weight.detach()[rows]
        self.embeddings = functional.layer_norm(table - table.mean(0), table.shape[1:])
        with seeded(0):
            self.reducer = _Reducer(table.shape[1])

    def vectors_of(self, words: Int[Tensor, "*words"]) -> Float[Tensor, "*words size"]:
        distinct, places = words.unique(return_inverse=True)
        return functional.embedding(places, self._reduced(distinct))

    def _reduced(self, words: Tensor) -> Tensor:
        return self.reducer(self.embeddings[words.cpu()].to(words.device))

    @torch.no_grad()
    def stored(self) -> SmallModel:
        was_training, every = self.training, torch.arange(len(self.embeddings))
        self.eval()
        parts = every.to(self.widths.device).split(4096)
        self.word_vectors.copy_(torch.cat(list(map(self._reduced, parts))))
        self.train(was_training)
        return super().stored()


class _Reducer(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.inner = nn.Linear(size, WORD_SIZE + _HIDDEN_SIZE)
        self.outer = nn.Linear(_HIDDEN_SIZE, WORD_SIZE)

    def forward(self, embeddings: Tensor) -> Tensor:
        direct, hidden = self.inner(embeddings).split([WORD_SIZE, _HIDDEN_SIZE], -1)
        both = direct + self.outer(functional.dropout(functional.gelu(hidden), 0.1, self.training))
        return 0.5 * functional.layer_norm(both, [WORD_SIZE])


def finished(model: SmallModel, languages: Sequence[str], made_from: dict[str, str]) -> SmallModel:
    arrays = {
        name: array for name, array in model.arrays.items() if not name.startswith("reducer.")
    }
    return replace(model.redesigned(languages=languages, made_from=made_from), arrays=arrays)
