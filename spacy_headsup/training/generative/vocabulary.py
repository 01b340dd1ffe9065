"""A model's terminals: lower-cased words, one symbol for numbers, and symbols for the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

UNKNOWN = "<unk>"
NUMBER = "<num>"
UNKNOWN_ID = 0
_NUMBER_PATTERN = re.compile(r"[-+−]?[.,]?\d+(?:[.,:/]\d+)*")
_DIGITS = re.compile(r"\d+")
_ENDING_LETTERS = 2


@lru_cache(maxsize=1 << 16)
def _forms(word: str) -> tuple[str, str, str]:
    """Return the word in lower case, that with its digits folded, and the class of its ending."""
    lower = NUMBER if _NUMBER_PATTERN.fullmatch(word) else word.lower()
    return lower, _DIGITS.sub(NUMBER, lower), UNKNOWN + _DIGITS.sub("0", lower)[-_ENDING_LETTERS:]


class Vocabulary:
    """The terminals by number. A word takes the first of its forms that is one, or else 0."""

    def __init__(self, known: Iterable[str]) -> None:
        self.terminals = (UNKNOWN, *known)
        self._ids = {terminal: number for number, terminal in enumerate(self.terminals)}

    @classmethod
    def count(
        cls,
        sentences: Iterable[Sequence[str]],
        *,
        size: int,
        min_count: int = 1,
        folds_digits: bool = False,
        endings: int = 0,
    ) -> "Vocabulary":
        """Keep the `size` commonest words, and the other words' commonest `endings`."""
        words = Counter(word for sentence in sentences for word in sentence)

        def commonest(form: int, most: int, known: set[str]) -> list[str]:
            counts = Counter[str]()
            for word, count in words.items():
                if known.isdisjoint(_forms(word)):
                    counts[_forms(word)[form]] += count
            return [own for own, count in counts.most_common(most) if count >= min_count]

        known = commonest(folds_digits, size, {UNKNOWN})
        return cls([*known, *commonest(2, endings, {UNKNOWN, *known})])

    def __len__(self) -> int:
        return len(self.terminals)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the terminals' numbers."""
        find = self._ids.get
        return [find(a) or find(b) or find(c, UNKNOWN_ID) for a, b, c in map(_forms, words)]

    def knows(self, word: str) -> bool:
        return not self.terminals[self.encode([word])[0]].startswith(UNKNOWN)

    def percent_unknown(self, sentences: Iterable[Sequence[str]]) -> float:
        known = [self.knows(word) for sentence in sentences for word in sentence]
        return 100 * known.count(False) / len(known)
