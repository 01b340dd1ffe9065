"""What a compound PCFG's z has learnt: like sentences, and like uses of one subtree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float

from ..training.generative.examples import Example
from ..trees import Sentence, Tree, is_word, to_brackets
from .compound import CompoundRules
from .errors import GrammarError
from .grammar import Grammar, chart_batches
from .lexicalised import CompoundLexicalisedRules

# Two words have too few subtrees to differ, and more than six hardly ever repeat.
_SUBTREE_WORDS = range(3, 7)


@dataclass(frozen=True)
class Neighbours:
    """A sentence, and those whose mean z is nearest by cosine."""

    sentence: str
    nearest: list[tuple[str, float]]


@dataclass(frozen=True)
class SubtreeAxis:
    """A labelled subtree's phrases at the two ends of their z's first principal component."""

    subtree: str
    phrases: int
    low: list[str]
    high: list[str]


@torch.no_grad()
def mean_z(grammar: Grammar, sentences: Sequence[Sentence]) -> Float[np.ndarray, "sentences z"]:
    """Return the mean of q(z | sentence). A sentence without words gets the prior's, 0."""
    if not isinstance(grammar.network, CompoundRules | CompoundLexicalisedRules):
        raise GrammarError(f"A {grammar.architecture.kind} PCFG has no z; a compound one has.")
    means = np.zeros((len(sentences), grammar.architecture.z_size), dtype=np.float32)
    numbers = [number for number, sentence in enumerate(sentences) if sentence.words]
    examples = [Example.of(sentences[number]) for number in numbers]
    for batch in chart_batches(examples):
        mean, _ = grammar.network.posterior(*grammar.encode([examples[index] for index in batch]))
        means[[numbers[index] for index in batch]] = mean.cpu().numpy()
    return means


def nearest_sentences(
    query: str,
    query_z: Float[np.ndarray, " z"],
    texts: Sequence[str],
    z: Float[np.ndarray, "sentences z"],
    *,
    count: int = 5,
) -> Neighbours:
    """Return the distinct other sentences that are nearest to the query."""
    norms = np.linalg.norm(z, axis=1) * np.linalg.norm(query_z)
    cosines = dict(zip(texts, (z @ query_z / np.maximum(norms, 1e-12)).tolist(), strict=True))
    cosines.pop(query, None)
    return Neighbours(query, sorted(cosines.items(), key=lambda pair: -pair[1])[:count])


def subtree_axes(
    trees: Sequence[Tree], z: Float[np.ndarray, "sentences z"], *, subtrees: int = 5, count: int = 5
) -> list[SubtreeAxis]:
    """For the subtrees with the most distinct phrases, order the phrases by their sentences' z."""
    uses: dict[str, dict[str, int]] = defaultdict(dict)
    for number, tree in enumerate(trees):
        words = tree.select([is_word(token) for token in tree.tokens])
        for node in words.nodes:
            if node.end - node.start in _SUBTREE_WORDS:
                part = words.select([node.start <= i < node.end for i in range(len(words))])
                # Selecting also shrinks the node's ancestors to its span; they come before it.
                nodes = part.nodes[sum(n.span == (0, len(part)) for n in part.nodes) - 1 :]
                pattern = to_brackets(Tree(("_",) * len(part), nodes, part.tags))
                uses[pattern].setdefault(" ".join(part.tokens), number)
    axes = []
    for pattern in sorted(uses, key=lambda pattern: -len(uses[pattern]))[:subtrees]:
        phrases, vectors = list(uses[pattern]), z[list(uses[pattern].values())]
        if (each_end := min(count, len(phrases) // 2)) > 0:
            centred = vectors - vectors.mean(axis=0)
            component = np.linalg.svd(centred, full_matrices=False)[2][0]
            ordered = [phrases[index] for index in np.argsort(centred @ component)]
            low, high = ordered[:each_end], ordered[::-1][:each_end]
            axes.append(SubtreeAxis(subtree=pattern, phrases=len(phrases), low=low, high=high))
    return axes
