"""A model's terminals: lower-cased words, one symbol for numbers, and symbols for the rest."""

import re
import unicodedata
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
def _forms(word: str) -> tuple[str, ...]:
    """Return the word in lower case, that with its digits folded, and three ever wider classes.

    They are its ending, its last letter and that letter's script. Where a script has thousands of
    letters, as in Japanese, few words have a common ending.
    """
    lower = NUMBER if _NUMBER_PATTERN.fullmatch(word) else word.lower()
    ending = _DIGITS.sub("0", lower)[-_ENDING_LETTERS:]
    script = unicodedata.name(ending[-1:] or " ", "OTHER").replace("-", " ").split()[0]
    classes = ending, f"...{ending[-1:]}", script
    return lower, _DIGITS.sub(NUMBER, lower), *(UNKNOWN + name for name in classes)


def folded(word: str) -> str:
    """Return the word in lower case, with one symbol for each run of digits."""
    return _forms(word)[1]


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
        letters: int = 0,
    ) -> "Vocabulary":
        """Keep the `size` commonest words, the other words' commonest `endings`, and the commonest
        last `letters` and scripts of those that are left.
        """
        words = Counter(word for sentence in sentences for word in sentence)

        def commonest(form: int, most: int) -> list[str]:
            counts, taken = Counter[str](), {UNKNOWN, *known}
            for word, count in words.items():
                if taken.isdisjoint(_forms(word)):
                    counts[_forms(word)[form]] += count
            return [spelling for spelling, count in counts.most_common(most) if count >= min_count]

        known: list[str] = []
        known += commonest(folds_digits, size)
        for form, most in ((2, endings), (3, letters), (4, letters)):
            known += commonest(form, most)
        return cls(known)

    def __len__(self) -> int:
        return len(self.terminals)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the terminals' numbers."""
        find = self._ids.get
        return [next(filter(None, map(find, _forms(word))), UNKNOWN_ID) for word in words]

    def knows(self, word: str) -> bool:
        return not self.terminals[self.encode([word])[0]].startswith(UNKNOWN)

    def percent_unknown(self, sentences: Iterable[Sequence[str]]) -> float:
        known = [self.knows(word) for sentence in sentences for word in sentence]
        return 100 * known.count(False) / len(known)
