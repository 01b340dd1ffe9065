"""Interpolated bigram models: the floor that a neural model has to beat."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from spacy_headsup.language_models.model import is_scorable, perplexity_of
from spacy_headsup.training.generative.model import Perplexity
from spacy_headsup.training.generative.vocabulary import Vocabulary
from spacy_headsup.trees import Sentence

# p(word | previous word)
Conditional = Callable[[int, int], float]

_DISCOUNT = 0.75
_EM_STEPS = 30


class Bigrams:
    """Counts over a vocabulary and one more word, which starts and ends each sentence."""

    def __init__(self, sentences: Iterable[Sentence], vocabulary: Vocabulary) -> None:
        self.vocabulary, self.outcomes = vocabulary, len(vocabulary) + 1
        self.pairs = Counter(pair for sentence in sentences for pair in self._pairs(sentence))
        # As each sentence has one start and one end, these count first and second words alike.
        self.words = Counter(first for first, _ in self.pairs.elements())

    def _pairs(self, sentence: Sentence) -> list[tuple[int, int]]:
        boundary = len(self.vocabulary)
        return list(pairwise([boundary, *self.vocabulary.encode(sentence.words), boundary]))

    def linear(self, dev: Sequence[Sentence]) -> Conditional:
        """Mix bigram and unigram frequencies, with the weight that suits `dev` best."""
        total = self.words.total() + self.outcomes

        def both(first: int, second: int) -> tuple[float, float]:
            unigram, seen = (self.words[second] + 1) / total, self.words[first]
            return self.pairs[first, second] / seen if seen else unigram, unigram

        weight, held_out = 0.5, [both(*pair) for sentence in dev for pair in self._pairs(sentence)]
        for _ in range(_EM_STEPS):
            shares = [weight * two / (weight * two + (1 - weight) * one) for two, one in held_out]
            weight = sum(shares) / (len(shares) + 1)  # The 1 keeps some weight for unseen pairs.

        def probability(first: int, second: int) -> float:
            bigram, unigram = both(first, second)
            return weight * bigram + (1 - weight) * unigram

        return probability

    def kneser_ney(self) -> Conditional:
        """Discount the counts, and give the rest to the words that follow many others."""
        followers = Counter(first for first, _ in self.pairs)
        leaders = Counter(second for _, second in self.pairs)

        def probability(first: int, second: int) -> float:
            spare = _DISCOUNT * len(leaders) / self.outcomes
            lower = (max(leaders[second] - _DISCOUNT, 0) + spare) / len(self.pairs)
            kept = max(self.pairs[first, second] - _DISCOUNT, 0)
            seen = self.words[first]
            return (kept + _DISCOUNT * followers[first] * lower) / seen if seen else lower

        return probability

    def perplexity(self, conditional: Conditional, sentences: Sequence[Sentence]) -> Perplexity:
        scored = list(filter(is_scorable, sentences))
        log_probs = [math.log(conditional(*pair)) for s in scored for pair in self._pairs(s)]
        return perplexity_of(scored, log_probs, len(sentences))
