"""Word vectors, counted on the training text, and the word classes that a grammar starts from."""

from collections.abc import Iterable, Sequence

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from ..training.generative.rules import NeuralRules
from .lexicalised import LexicalisedRules

_CONTEXT_WORDS, _WIDTH, _ROUNDS = 300, 48, 20
_SHARPNESS = 10.0


@torch.no_grad()
def start_from_vectors(
    network: NeuralRules | LexicalisedRules, sentences: Iterable[Sequence[int]]
) -> None:
    """Give each preterminal a cluster of like words, and each head word its vector."""
    vectors, counts = counted_vectors(sentences, network.emissions.output.out_features)
    device, sizes = network.emissions.output.weight.device, network.architecture
    classes = class_emissions(vectors, counts, sizes.preterminals)
    if isinstance(network, NeuralRules):
        network.emissions.start_from(network.preterminals, classes.to(device))
        return
    any_word = counts.log1p().log_softmax(0).expand(sizes.nonterminals, -1)
    network.emissions.start_from(network.symbols, torch.cat([any_word, classes]).to(device))
    vectors = vectors[:, : sizes.embedding_size]
    network.words[:, : vectors.shape[1]] = vectors.to(device)


def counted_vectors(
    sentences: Iterable[Sequence[int]], terminals: int
) -> tuple[Float[Tensor, "terminals width"], Float[Tensor, " terminals"]]:
    """Describe each word by the common words beside it. Return its count too."""
    edge = terminals
    text = torch.tensor([edge, *(word for sentence in sentences for word in (*sentence, edge))])
    counts = text.bincount().float()
    common = counts.topk(min(_CONTEXT_WORDS, len(counts))).indices
    column = torch.full_like(counts, len(common), dtype=torch.long)
    column[common] = torch.arange(len(common))
    sides = []
    for words, beside in ((text[1:], text[:-1]), (text[:-1], text[1:])):
        seen = torch.zeros(len(counts), len(common) + 1)
        seen.index_put_((words, column[beside]), torch.ones(1), accumulate=True)
        sides.append(functional.normalize(seen[:edge].sqrt()))
    profiles = torch.cat(sides, dim=1)
    profiles -= profiles.mean(0)
    axes = torch.linalg.svd(profiles * counts[:edge, None].pow(0.25), full_matrices=False).Vh
    return functional.normalize(profiles @ axes[:_WIDTH].T), counts[:edge]


def class_emissions(
    vectors: Float[Tensor, "terminals width"], counts: Float[Tensor, " terminals"], classes: int
) -> Float[Tensor, "classes terminals"]:
    """Cluster the words by spherical k-means. Return log p(word | class), with soft borders."""
    weights = counts + 1
    centres = vectors[torch.multinomial(weights, classes, replacement=classes > len(weights))]
    for _ in range(_ROUNDS):
        nearest = (vectors @ centres.T).argmax(1)
        pulled = (1e-6 * centres).index_add_(0, nearest, vectors * weights[:, None])
        centres = functional.normalize(pulled)
    membership = (_SHARPNESS * centres @ vectors.T).log_softmax(0)
    return (membership + weights.log()).log_softmax(1)
