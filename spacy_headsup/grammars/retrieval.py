"""How well a grounded PCFG finds a caption's image among others."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from jaxtyping import Float

from ..charts.inside_decoding import span_marginals
from ..training.generative.examples import Example
from ..training.generative.recipe import MAX_WORDS
from ..trees import Sentence
from .errors import GrammarError
from .grammar import Grammar
from .grounding import caption_vectors
from .settings import MIN_WORDS

DEPTHS = 1, 10


@torch.no_grad()
def retrieval(
    grammar: Grammar, captions: Sequence[Sentence], images: Float[np.ndarray, "captions features"]
) -> dict[str, float]:
    """Rank all the images for each distinct caption. Any image that it came with is right.

    Figures run from 0 to 100. A tie counts against the right image.
    """
    matcher = grammar.matcher
    check_images(images, len(captions), grammar.architecture.image_size)
    distinct, numbers = np.unique(images.astype(np.float32), axis=0, return_inverse=True)
    right: dict[Example, set[int]] = defaultdict(set)
    for caption, number in zip(captions, numbers.ravel().tolist(), strict=True):
        if MIN_WORDS <= len(caption.words) <= MAX_WORDS:
            right[Example(tuple(word.lower() for word in caption.words))].add(number)
    examples = [example for example, its_images in right.items() if len(its_images) < len(distinct)]
    if not examples:
        raise GrammarError("Retrieval needs two captions of two words or more, with two images.")
    pictures, rows = matcher.images(torch.from_numpy(distinct)), []
    for batch, scores, lengths in grammar.scored_batches(examples):
        spans = matcher.spans(grammar.encode([examples[index] for index in batch])[0])
        vectors = caption_vectors(spans, span_marginals(scores, lengths).nonterminals.sum(-1))
        for index, cosines in zip(batch, (vectors @ pictures.T).cpu().numpy(), strict=True):
            rows.append(_figures(cosines, sorted(right[examples[index]])))
    means = {key: 100 * float(np.mean([row[key] for row in rows])) for key in rows[0]}
    return {"captions": len(examples), "images": len(distinct), **means}


def check_images(images: np.ndarray, captions: int, size: int) -> None:
    if images.shape != (captions, size):
        raise GrammarError(
            f"{captions} captions need image vectors of shape {captions, size}, not {images.shape}."
        )


def _figures(cosines: np.ndarray, right: list[int]) -> dict[str, float]:
    wrong = np.sort(np.delete(cosines, right))
    beaten = np.searchsorted(wrong, cosines[right])
    figures = {"pairwise_accuracy": beaten.mean() / len(wrong), "pairwise_chance": 0.5}
    for depth in DEPTHS:
        drawn = np.arange(min(depth, len(cosines)))
        all_wrong = np.prod((len(wrong) - drawn).clip(0) / (len(cosines) - drawn))
        figures[f"recall_at_{depth}"] = float(len(wrong) - beaten.max() < depth)
        figures[f"chance_at_{depth}"] = 1 - all_wrong
    return figures
