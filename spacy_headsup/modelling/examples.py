"""What a model reads: a sentence's words without its punctuation, and perhaps their shape."""

from dataclasses import dataclass

from ..charts.inside_shapes import Shape, shape_of
from ..trees import Sentence, Tree, binary_spans, is_word

DEV_SHARE = 0.05


@dataclass(frozen=True)
class Example:
    """One sentence. Without a shape, its likelihood sums over all trees."""

    words: tuple[str, ...]
    shape: Shape | None = None

    @classmethod
    def of(cls, source: Sentence | Tree) -> "Example":
        """Take a sentence's words, or a tree's words and right-binarised, unlabelled shape."""
        if isinstance(source, Sentence):
            return cls(source.words)
        over_words = source.select([is_word(token) for token in source.tokens])
        return cls(over_words.tokens, shape_of(binary_spans(over_words)))

    def __len__(self) -> int:
        return len(self.words)


def hold_out(shuffled: list[Example]) -> tuple[list[Example], list[Sentence]]:
    """Return the examples to train on, and the sentences that choose the epoch."""
    size = max(1, round(DEV_SHARE * len(shuffled)))
    return shuffled[size:], [Sentence.from_tokens(example.words) for example in shuffled[:size]]
