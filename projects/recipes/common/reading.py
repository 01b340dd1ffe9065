"""Running an encoder on whole batches, which keeps a GPU busy. `Encoder.read` is its oracle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from spacy_headsup.encoders import any_gpu
from spacy_headsup.encoders.devices import default_device
from spacy_headsup.encoders.encoder import MAX_WORDPIECES, Encoder
from spacy_headsup.encoders.model_variants import first_layers
from spacy_headsup.encoders.reducing import overlap_alignment
from spacy_headsup.parsing.network import Padding, on_device
from spacy_headsup.training.ragged import Ragged
from spacy_headsup.trees import Sentence


def best_device() -> torch.device:
    any_gpu.take_any_gpu()
    torch.backends.cuda.matmul.allow_tf32 = True
    # It would plan anew for each shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return default_device()


def spelt(tokenizer: Any, sentences: Sequence[Sentence]) -> tuple[Ragged, Ragged]:
    """Return the wordpieces, and each pair of a token and a wordpiece that overlap."""
    texts = [sentence.text for sentence in sentences]
    output = tokenizer(
        texts, truncation=True, max_length=MAX_WORDPIECES, return_offsets_mapping=True
    )
    pairs = list(map(np.argwhere, map(overlap_alignment, sentences, output["offset_mapping"])))
    overlaps = Ragged(np.vstack(pairs).astype(np.int16), np.array(list(map(len, pairs))))
    return Ragged.of(output["input_ids"], 1), overlaps


class BatchReader(nn.Module):
    def __init__(self, encoder: Encoder, layers: Sequence[int]) -> None:
        super().__init__()
        self.tokenizer, self.layers = encoder.tokenizer, layers
        self.model = first_layers(encoder.model, max(layers))
        self.model.set_attn_implementation("sdpa")

    def forward(
        self,
        wordpieces: Ragged,
        overlaps: Ragged,
        lengths: np.ndarray,
        marks: Float[Tensor, "batch width"] | None = None,
    ) -> Float[Tensor, "all_tokens layers width"]:
        """`marks` are added to the embeddings of a sentence's wordpieces."""
        embeddings = self.model.get_input_embeddings()
        like, ids = embeddings.weight, wordpieces.padded()[..., 0]
        is_read = on_device(np.arange(ids.shape[1]) < wordpieces.sizes[:, None], like)
        embedded = embeddings(on_device(ids, like))
        sums = torch.zeros(len(ids), lengths.max(), ids.shape[1], device=like.device)
        sums[*on_device(np.vstack([overlaps.examples, overlaps.columns]), like)] = sums.new_ones(())
        with torch.autocast("cuda", torch.bfloat16, enabled=like.is_cuda):
            hidden = self.model(
                inputs_embeds=embedded if marks is None else embedded + marks[:, None],
                attention_mask=is_read[:, None, None].expand(-1, 1, ids.shape[1], -1),
                output_hidden_states=True,
            ).hidden_states
        means = sums / sums.sum(dim=2, keepdim=True).clamp(min=1)
        padding = Padding(lengths, like)
        return torch.stack([padding.removed(means @ hidden[at].float()) for at in self.layers], 1)

    def read(self, sentences: Sequence[Sentence], marks: Tensor | None = None) -> Tensor:
        return self(*spelt(self.tokenizer, sentences), np.array(list(map(len, sentences))), marks)
