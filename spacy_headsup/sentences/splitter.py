"""A logistic regression on hashed features, which says at which places sentences start."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from functools import cache

import numpy as np

from ..models.sentence_ends import SLOTS, STEPS, SentenceModel
from ..models.shipped import shipped
from .features import WordClass, features, hashed, word_key
from .gaps import Gap, find_gaps

_WORD_BEFORE = re.compile(r" ([A-Z]?[a-zà-ž]{2,23})\Z")
_CAPITALISED = re.compile(r"\. [\"“]?([A-Z][a-z]*)[ ,'’]")
# These log-odds were chosen on held-out tuning sentences.
_LEAST_SCORE = -0.375 * STEPS
_CLASSES = list(map(WordClass.of, range(256)))


class Splitter:
    def __init__(self, model: SentenceModel) -> None:
        weights = np.zeros(SLOTS, np.int8)
        weights[model.arrays["slots"].view("<u4")] = model.arrays["weights"].view(np.int8)
        # For a few dozen numbers at a time, a memoryview is quicker than numpy.
        self._weights = weights.data
        self._keys = np.array(model.arrays["keys"]).view(np.uint32).data
        self._classes = model.arrays["classes"].tobytes()
        self._codes = {language: word_key(language) for language in model.design.languages}

    def word_class(self, word: str) -> WordClass:
        at = bisect_left(self._keys, key := word_key(word))
        is_known = at < len(self._keys) and self._keys[at] == key
        return _CLASSES[self._classes[at] if is_known else 0]

    def _score(self, seen: list[str], language: str) -> int:
        """A language's weight for a feature lies at the feature's hash, XOR that of its code."""
        weights, keys = self._weights, hashed(seen)
        if code := self._codes.get(language):
            keys += [key ^ code for key in keys]
        return sum([weights[key % SLOTS] for key in keys])

    def starts(
        self, text: str, language: str, among: Container[int] | None = None
    ) -> Iterator[int]:
        """Yield the offset of each sentence but the first. `among` holds those that may be one."""
        for gap in find_gaps(text, among):
            if self.is_plain_end(text, gap):
                yield gap.places[0]
            elif place := self.best_place(text, gap, language):
                yield place

    def best_place(self, text: str, gap: Gap, language: str) -> int | None:
        scores = [self._score(seen, language) for seen in features(text, gap, self.word_class)]
        return gap.places[scores.index(max(scores))] if max(scores) > _LEAST_SCORE else None

    def is_plain_end(self, text: str, gap: Gap) -> bool:
        """Most ends lie between a whole word and a capital, and need none of the slow features."""
        before = _WORD_BEFORE.search(text, max(gap.start - 25, 0), gap.start)
        after = _CAPITALISED.match(text, gap.start)
        if not (before and after and self.word_class(before[1].lower()).stop in (1, 2)):
            return False
        # A short word of one language may be another's title, as "gen" is.
        is_long = len(before[1]) > 4 and before[1].islower()
        return is_long or self.word_class(after[1].lower()).capital == 1


@cache
def shipped_splitter() -> Splitter:
    [model] = shipped(SentenceModel)
    return Splitter(model)
