"""The visually grounded PCFG (Zhao and Titov 2020): a caption's phrases should match its image."""

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional

from .settings import Architecture

_MARGIN = 0.2


class SpanMatcher(nn.Module):
    """Puts spans and images into one space. A span's vector comes from its own words alone."""

    image_mean: Tensor
    image_spread: Tensor

    def __init__(self, architecture: Architecture, terminals: int) -> None:
        super().__init__()
        width = architecture.encoder_size
        self.embeddings = nn.Embedding(terminals, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.phrases = nn.Linear(width, width)
        self.pictures = nn.Sequential(nn.Dropout(0.5), nn.Linear(architecture.image_size, width))
        self.register_buffer("image_mean", torch.zeros(architecture.image_size))
        self.register_buffer("image_spread", torch.ones(()))

    def centre_on(self, images: Float[Tensor, "images features"]) -> None:
        """One collection's images differ by little, beside what they have in common."""
        self.image_mean.copy_(images.mean(0))
        self.image_spread.copy_((images - images.mean(0)).square().mean().sqrt() + 1e-6)

    def images(self, features: Float[Tensor, "images features"]) -> Float[Tensor, "images width"]:
        centred = (features.to(self.image_mean) - self.image_mean) / self.image_spread
        return functional.normalize(self.pictures(centred), dim=-1)

    def spans(self, words: Int[Tensor, "batch words"]) -> Float[Tensor, "batch starts ends width"]:
        """Read on from every start, and take the mean of the states as far as each end."""
        batch, count = words.shape
        places = torch.arange(count + 1, device=words.device)
        onwards = words[:, (places[:, None] + places[:-1]).clamp(max=count - 1)]
        states, _ = self.lstm(self.embeddings(onwards).flatten(0, 1))
        means = (states.cumsum(1) / places[1:, None]).unflatten(0, (batch, -1))
        by_end = means[:, places[:, None], (places - places[:, None] - 1).clamp(min=0)]
        return functional.normalize(self.phrases(by_end), dim=-1)


def caption_vectors(
    spans: Float[Tensor, "batch starts ends width"], marginals: Float[Tensor, "batch starts ends"]
) -> Float[Tensor, "batch width"]:
    """Its product with an image is the expected cosine of one of the caption's phrases."""
    return (marginals[..., None] * spans).sum((1, 2)) / marginals.sum((1, 2))[:, None]


def matching_loss(
    spans: Float[Tensor, "batch starts ends width"],
    marginals: Float[Tensor, "batch starts ends"],
    images: Float[Tensor, "batch width"],
    are_rivals: Bool[Tensor, "batch batch"],
) -> Float[Tensor, " batch"]:
    """Return the expected hinge loss of each caption's phrases, against its rivals in the batch.

    A phrase should be nearer to its image than to a rival's, and nearer than the rival caption is.
    """
    cosines = spans.flatten(1, 2) @ images.T
    matched = cosines.diagonal(dim1=0, dim2=2).T[..., None]
    other_captions = (images @ caption_vectors(spans, marginals).T)[:, None]
    hinges = (_MARGIN + cosines - matched).relu() + (_MARGIN + other_captions - matched).relu()
    shares = are_rivals / are_rivals.sum(1, keepdim=True).clamp(min=1)
    return ((hinges * shares[:, None]).sum(-1) * marginals.flatten(1)).sum(1)
