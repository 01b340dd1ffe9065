"""A model's terminals: lower-cased words, one symbol for numbers and one for the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

UNKNOWN = "<unk>"
NUMBER = "<num>"
UNKNOWN_ID = 0
_NUMBER_PATTERN = re.compile(r"[-+−]?[.,]?\d+(?:[.,:/]\d+)*")


def normalise(word: str) -> str:
    """Return the form under which a word is counted."""
    return NUMBER if _NUMBER_PATTERN.fullmatch(word) else word.lower()


class Vocabulary:
    """The terminals by number. Number 0 stands for every unknown word."""

    def __init__(self, known: Iterable[str]) -> None:
        self.terminals = (UNKNOWN, *known)
        self._ids = {terminal: number for number, terminal in enumerate(self.terminals)}

    @classmethod
    def count(
        cls, sentences: Iterable[Sequence[str]], *, size: int, min_count: int = 1
    ) -> "Vocabulary":
        """Keep the `size` commonest words that occur at least `min_count` times."""
        counts = Counter(normalise(word) for sentence in sentences for word in sentence)
        del counts[UNKNOWN]
        return cls(word for word, count in counts.most_common(size) if count >= min_count)

    def __len__(self) -> int:
        return len(self.terminals)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the terminals' numbers."""
        return [self._ids.get(normalise(word), UNKNOWN_ID) for word in words]
