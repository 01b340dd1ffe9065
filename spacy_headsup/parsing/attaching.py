"""The layers that give arcs, in the labeller and in the small model."""

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from .labelling import DISTANCES, distance_kinds
from .network import on_device


class ArcScorer(nn.Module):
    """A biaffine scorer (Dozat and Manning 2017), in which a token also says how far its head is.

    A root is its own head.
    """

    def __init__(self, size: int, inner: int, relations: int) -> None:
        super().__init__()
        self.pairs, self.links = nn.Linear(size, 2 * inner), nn.Linear(size, 2 * inner)
        self.seeking, self.reach = nn.Linear(inner, inner), nn.Linear(inner, DISTANCES)
        self.mix, self.distances = nn.Linear(3 * inner, inner), nn.Embedding(DISTANCES, inner)
        nn.init.zeros_(self.distances.weight)
        self.output = nn.Linear(inner, relations)

    def forward(
        self, vectors: Float[Tensor, "batch tokens size"]
    ) -> Float[Tensor, "batch tokens heads"]:
        dependents, heads = functional.relu(self.pairs(vectors)).chunk(2, -1)
        products = self.seeking(dependents) @ heads.transpose(1, 2) / heads.shape[-1] ** 0.5
        places = np.arange(vectors.shape[1])
        kinds = on_device(distance_kinds(places - places[:, None]), vectors)
        return products.float() + self.reach(dependents).gather(2, kinds.expand_as(products))

    def relation_scores(
        self, vectors: Float[Tensor, "all_tokens size"], offsets: Int[np.ndarray, " all_tokens"]
    ) -> Float[Tensor, "all_tokens relations"]:
        """Each token's head lies so many places after it."""
        dependents, heads = functional.relu(self.links(vectors)).chunk(2, -1)
        heads = heads.index_select(0, on_device(np.arange(len(offsets)) + offsets, vectors))
        mixed = self.mix(torch.cat([dependents, heads, dependents * heads], -1))
        by_distance = self.distances(on_device(distance_kinds(offsets), vectors))
        return self.output(functional.relu(mixed + by_distance)).float()


def arc_scorer(size: int, inner: int, relations: int) -> ArcScorer | None:
    return ArcScorer(size, inner, relations) if relations else None
