"""What a new small model starts from: its vocabulary, its labels and its word vectors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from ...encoders.encoder import Encoder
from ...modelling.devices import seeded
from ...progress import progress_bar
from ...trees import Sentence, is_word
from ...trees.tree import PHRASE_LABEL, WORD_TAG
from ..labels.network import Chain
from ..labels.training import chains_over, common_chains
from .lessons import Lesson
from .network import TABLE_TYPE, WORD_SIZE, Design, Student
from .words import normal_form

MOST_WORDS, _COMMON_WORDS, _COMMON_COUNT = 26_000, 5000, 8
# Rarer words are forgotten when there are more kinds than this, so that memory stays flat.
_COUNTED_WORDS = 400_000
_WORD_LAYER = 3


class Survey:
    """What the lessons hold: their words, chains of labels, and tags."""

    def __init__(self, lessons: Iterable[Lesson]) -> None:
        self.tokens: Counter[str] = Counter()
        self.chains: Counter[Chain] = Counter()
        self.tags: Counter[tuple[str, bool]] = Counter()
        for sentence, tree in (lesson.read() for lesson in lessons):
            self.tokens.update(tree.tokens)
            self.chains.update(chains_over(tree.nodes, sentence.word_positions).values())
            self.tags.update(zip(tree.tags, map(is_word, tree.tokens), strict=True))
            if len(self.tokens) > _COUNTED_WORDS:
                self.tokens = Counter(dict(self.tokens.most_common(_COUNTED_WORDS // 2)))

    def design(self) -> Design:
        counts: Counter[str] = Counter()
        for token, count in self.tokens.items():
            counts[normal_form(token)] += count
        words = [word for word, _ in counts.most_common(MOST_WORDS)]
        common = sum(counts[word] >= _COMMON_COUNT for word in words[:_COMMON_WORDS])
        if set(self.chains) == {(PHRASE_LABEL,)}:
            return Design(words, common)
        tags = sorted({tag for tag, _ in self.tags} - {WORD_TAG})
        word_tags = [tag for tag in tags if self.tags[tag, True] > self.tags[tag, False]]
        chains = sorted(common_chains(self.chains))
        return Design(words, common, chains, tags, word_tags, layers=3, size=192, edge_size=96)

    def spellings(self, words: Sequence[str]) -> list[str]:
        """Return the commonest way to write each word."""
        found = {normal_form(token): token for token, _ in reversed(self.tokens.most_common())}
        return [found[word] for word in words]


def word_vectors(
    encoder: Encoder, words: Sequence[str], progress: str
) -> Float[Tensor, "words size"]:
    """Return the main components of an early layer's state for each word, read on its own."""
    # Most words follow a space, and some tokenizers spell those differently. A word must be there.
    sentences = [Sentence(("1", word), (True, False)) for word in words]
    layer = min(_WORD_LAYER, encoder.identity.layers)
    states = torch.zeros(len(words), encoder.identity.width)
    with progress_bar(
        description=progress, total=len(words), unit="words", show=bool(progress)
    ) as bar:
        for item in chain.from_iterable(encoder.read(sentences, (), [layer])):
            if item.piece.start == 0 and len(item.states) > 1:
                states[item.piece.index] = item.states[1, 0]
            bar.update()
    states -= states.mean(0)
    spreads, axes = torch.linalg.eigh(states.T @ states / len(states))
    main = states @ axes[:, -WORD_SIZE:] / spreads[-WORD_SIZE:].clamp(min=1e-6) ** 0.25
    return functional.pad(0.5 * main / main.std().clamp(min=1e-6), (WORD_SIZE - main.shape[1], 0))


def new_student(design: Design, vectors: Float[Tensor, "words size"] | None, seed: int) -> Student:
    with seeded(seed):
        student = Student(design)
    if vectors is not None:
        student.word_vectors[1:] = vectors.to(TABLE_TYPE).float()
    return student
