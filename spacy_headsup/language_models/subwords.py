"""Words as a stem and a suffix, so that a model can score forms that it has never seen."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ..training.generative.vocabulary import UNKNOWN, UNKNOWN_ID, Vocabulary, folded
from .words import WordLayer, Words

# A suffix is stored among the terminals, after this. No word in lower case starts so.
_MARK = "<SUFFIX>"
_SHORTEST_STEM, _LONGEST_SUFFIX = 3, 4
# The share of the stems that are the commonest words, whole. They need no help from relatives.
_WHOLE_SHARE = 0.1
_OWN_FAMILY = 1.1
_HIDDEN = 64


def _cuts(word: str) -> Iterator[tuple[str, str]]:
    """Yield each stem and suffix that the word may have, from the longest stem on."""
    for cut in range(len(word) - 1, max(len(word) - _LONGEST_SUFFIX, _SHORTEST_STEM) - 1, -1):
        yield word[:cut], word[cut:]


def _commonest_suffixes(counts: Counter[str], most: int) -> list[str]:
    """Count the words that are another word with the suffix. Rare pairs are often chance."""
    weights = Counter[str]()
    for word, count in counts.items():
        for stem, suffix in _cuts(word):
            weights[suffix] += min(count, counts[stem]).bit_length() // 2
    return [suffix for suffix, _ in (+weights).most_common(most)]


def _choose_stems(
    counts: Counter[str], suffixes: Collection[str], size: int, min_count: int
) -> list[str]:
    """Take words in the order of their families' counts, but none that adds too little."""
    families = {word: [word] for word in counts}
    for word in counts:
        for stem, suffix in _cuts(word):
            if stem in families and suffix in suffixes:
                families[stem].append(word)
    weights = {stem: sum(counts[word] for word in family) for stem, family in families.items()}
    whole = {word for word, _ in counts.most_common(int(_WHOLE_SHARE * size))}
    uncovered, stems = counts.copy(), []
    for stem in sorted(families, key=weights.__getitem__, reverse=True):
        if sum((counts if stem in whole else uncovered)[w] for w in families[stem]) >= min_count:
            stems.append(stem)
            for word in families[stem]:
                # "hate" looks like a form of "hat", but has forms of its own.
                if weights[word] < _OWN_FAMILY * counts[word]:
                    del uncovered[word]
    return stems[:size]


class StemVocabulary(Vocabulary):
    """Any stem takes any suffix. A word's number is `stem * len(suffixes) + suffix`."""

    def __init__(self, known: Iterable[str]) -> None:
        super().__init__(known)
        marked = (name.removeprefix(_MARK) for name in self.terminals if name.startswith(_MARK))
        self.suffixes = {suffix: number for number, suffix in enumerate(["", *marked])}
        self.stem_count = len(self.terminals) + 1 - len(self.suffixes)

    @classmethod
    def of(
        cls, sentences: Iterable[Sequence[str]], *, stems: int, suffixes: int, min_count: int
    ) -> "StemVocabulary":
        counts = Counter(folded(word) for sentence in sentences for word in sentence)
        del counts[UNKNOWN]
        common = _commonest_suffixes(counts, suffixes)
        chosen = _choose_stems(counts, set(common), stems, min_count)
        return cls([*chosen, *(_MARK + suffix for suffix in common)])

    def __len__(self) -> int:
        return self.stem_count * len(self.suffixes)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._number(folded(word)) for word in words]

    def _number(self, word: str) -> int:
        if word in self._ids:
            return self._ids[word] * len(self.suffixes)
        for stem, suffix in _cuts(word):
            if suffix in self.suffixes and stem in self._ids:
                return self._ids[stem] * len(self.suffixes) + self.suffixes[suffix]
        return UNKNOWN_ID

    def knows(self, word: str) -> bool:
        return self._number(folded(word)) // len(self.suffixes) != UNKNOWN_ID


class StemLayer(WordLayer):
    """A word's vector is its stem's plus its suffix's. The stem is predicted, then the suffix."""

    def __init__(self, stems: int, suffixes: int, size: int) -> None:
        super().__init__(stems, size)
        self.known, self._suffix_count = stems * suffixes, suffixes
        self.suffixes = nn.Parameter(0.1 * torch.randn(suffixes, size))
        self.hidden, self.output = nn.Linear(2 * size, _HIDDEN), nn.Linear(_HIDDEN, suffixes)

    def _split(self, words: Tensor) -> tuple[Tensor, Tensor]:
        return words // self._suffix_count, words % self._suffix_count

    def forward(self, words: Int[Tensor, "*shape"]) -> Float[Tensor, "*shape size"]:
        stems, suffixes = self._split(words)
        return super().forward(stems) + functional.embedding(suffixes, self.suffixes)

    def log_probs(
        self, states: Float[Tensor, "rows size"], words: Int[Tensor, " rows"]
    ) -> Float[Tensor, " rows"]:
        stems, suffixes = self._split(words)
        logits = self.output(self.hidden(torch.cat([states, super().forward(stems)], 1)).relu())
        losses = functional.cross_entropy(logits, suffixes, reduction="none")
        return super().log_probs(states, stems) - losses

    @torch.no_grad()
    def start_from_counts(self, sentences: Iterable[Words]) -> None:
        counts = self._count(sentences).view(len(self.bias), -1)
        self.bias.copy_(counts.sum(1).log1p())
        self.output.bias.copy_(counts.sum(0).log1p())
