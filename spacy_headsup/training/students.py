"""What a new small model starts from, its vocabulary and word vectors, and how long it trains."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from ..encoders.encoder import Encoder
from ..models.networks import SmallDesign, SmallModel
from ..parsing.small.words import normal_form
from ..progress import progress_bar
from ..trees import Sentence
from .examples import Inventory, Lesson
from .plan import TrainingSettings
from .spans import span_settings
from .student import TABLE_TYPE, WORD_SIZE, Student

MOST_WORDS, _COMMON_WORDS, _COMMON_COUNT = 26_000, 5000, 8
# Rarer words are forgotten when there are more kinds than this, so that memory stays flat.
_COUNTED_WORDS = 400_000
WORD_LAYER = 3


def student_settings(lessons: int, epochs: int, rate: float, seed: int) -> TrainingSettings:
    settings = span_settings(epochs, 16 if lessons < 20_000 else 48, rate, seed)
    return replace(settings, betas=(0.9, 0.98), weight_decay=0.02)


def new_student(
    lessons: Iterable[Lesson], found: Inventory, encoder: Encoder | None, seed: int, progress: bool
) -> Student:
    """With no encoder, its fixed word vectors are blank."""
    spellings, counts = commonest_words(tokens := _tokens(lessons), MOST_WORDS), _forms(tokens)
    words = list(spellings)
    design = SmallDesign(
        words, sum(counts[word] >= _COMMON_COUNT for word in words[:_COMMON_WORDS])
    )
    if found.has_labels:
        design = replace(design, **found._asdict(), layers=3, size=192, edge_size=96)
    student = Student.new(design, seed)
    if encoder is not None:
        vectors = word_vectors(encoder, list(spellings.values()), "Word vectors" * progress)
        student.word_vectors[1:] = vectors.to(TABLE_TYPE).float()
    return student


def _forms(tokens: Counter[str]) -> Counter[str]:
    counts = Counter[str]()
    for token, count in tokens.items():
        counts[normal_form(token)] += count
    return counts


def commonest_words(tokens: Counter[str], most: int) -> dict[str, str]:
    """Return the words, commonest first, each with its commonest spelling."""
    spellings = {normal_form(token): token for token, _ in reversed(tokens.most_common())}
    return {word: spellings[word] for word, _ in _forms(tokens).most_common(most)}


def read_alone(words: Iterable[str]) -> list[Sentence]:
    """Most words follow a space, and some tokenizers spell those differently, so each is second."""
    return [Sentence(("1", word), (True, False)) for word in words]


def _tokens(lessons: Iterable[Lesson]) -> Counter[str]:
    tokens: Counter[str] = Counter()
    for lesson in lessons:
        tokens.update(lesson.read().sentence.tokens)
        if len(tokens) > _COUNTED_WORDS:
            tokens = Counter(dict(tokens.most_common(_COUNTED_WORDS // 2)))
    return tokens


def can_learn(design: SmallDesign, found: Inventory) -> bool:
    """Tell whether a model has the labels, tags, roles, heads and relations of some lessons."""
    if not (design.chains and found.has_labels):
        return not (design.chains or found.has_labels)
    has_tags = set(found.tags) <= set(design.tags) and bool(found.tags) == bool(design.tags)
    known = {function for _, function in design.roles}
    has_roles = all(function in known for _, function in found.roles)
    has_arcs = set(found.relations) <= set(design.relations)
    has_rest = has_arcs and has_tags and has_roles and found.has_heads == design.has_heads
    return has_rest and set(chain(*found.chains)) <= set(chain(*design.chains))


def cut_down(model: SmallModel, found: Inventory) -> SmallModel:
    """Take away its roles and its arcs where the lessons have none, as they would go stale."""
    layers = {"roles": "functions.", "relations": "arcs."}
    lacking = {field: layer for field, layer in layers.items() if not getattr(found, field)}
    arrays = {
        k: array for k, array in model.arrays.items() if not k.startswith((*lacking.values(),))
    }
    return replace(model.redesigned(**dict.fromkeys(lacking, ())), arrays=arrays)


def word_vectors(
    encoder: Encoder, words: Sequence[str], progress: str
) -> Float[Tensor, "words size"]:
    """Return the main components of an early layer's state for each word, read on its own."""
    layer = min(WORD_LAYER, encoder.identity.layers)
    states = torch.zeros(len(words), encoder.identity.width)
    with progress_bar(
        description=progress, total=len(words), unit="words", show=bool(progress)
    ) as bar:
        for encoded in chain.from_iterable(encoder.read(read_alone(words), (), [layer])):
            if encoded.piece.start == 0 and len(encoded.states) > 1:
                states[encoded.piece.index] = encoded.states[1, 0]
            bar.update()
    states -= states.mean(0)
    spreads, axes = torch.linalg.eigh(states.T @ states / len(states))
    main = states @ axes[:, -WORD_SIZE:] / spreads[-WORD_SIZE:].clamp(min=1e-6) ** 0.25
    return functional.pad(0.5 * main / main.std().clamp(min=1e-6), (WORD_SIZE - main.shape[1], 0))
