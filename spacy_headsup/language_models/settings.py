"""What a language model is made of, how it is trained and sampled, and the named presets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ..errors import ConfigError
from ..training.generative.recipe import BaseRecipe, check_counts, check_max_words
from ..training.generative.vocabulary import Vocabulary
from ..training.plan import TrainingSettings
from .subwords import StemVocabulary

Kind = Literal["lstm", "rnng", "urnng"]
MAX_SUFFIXES = 500


@dataclass(frozen=True)
class Architecture:
    """`size` is the width of embeddings and states. An LSTM has no inference network.

    With `as_published`, an RNNG's leaves and inference network are those of Kim et al. 2019.
    With `suffixes`, a word is a stem with one of so many suffixes, or with none.
    """

    kind: Kind
    size: int = 128
    layers: int = 1
    inference_size: int = 64
    dropout: float = 0.2
    as_published: bool = False
    suffixes: int = 0

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise ConfigError(f"kind must be lstm, rnng or urnng, not {self.kind!r}.")
        check_counts(size=self.size, layers=self.layers, inference_size=self.inference_size)
        if self.suffixes not in range(MAX_SUFFIXES + 1):
            raise ConfigError(f"suffixes must be from 0 to {MAX_SUFFIXES}, not {self.suffixes!r}.")
        if not 0 <= self.dropout < 1:
            raise ConfigError(f"dropout must be at least 0 and below 1, not {self.dropout}.")


@dataclass(frozen=True)
class Sampling:
    """How p(sentence) is estimated: from trees of the inference network, flattened by heat."""

    samples: int = 50
    temperature: float = 2.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_counts(samples=self.samples)
        if not 0 < self.temperature < math.inf:
            raise ConfigError(f"temperature must be above 0, not {self.temperature}.")


@dataclass(frozen=True)
class Recipe(BaseRecipe[Architecture]):
    """`samples` is a URNNG's trees a sentence.

    With an `inference_rate`, the inference network has an Adam and a clip of its own. A new URNNG
    raises its KL term over `warm_up_epochs`, and then freezes that network.
    """

    max_words: int = 40
    samples: int = 4
    inference_rate: float = 0.0
    warm_up_epochs: int = 0

    def __post_init__(self) -> None:
        check_counts(vocabulary_size=self.vocabulary_size)
        check_max_words(self.max_words)
        if self.samples < 2:
            raise ConfigError("samples must be 2 or more: each tree's baseline is the others'.")

    def vocabulary(self, sentences: Iterable[Sequence[str]]) -> Vocabulary:
        if not (suffixes := self.architecture.suffixes):
            return super().vocabulary(sentences)
        stems = self.vocabulary_size
        return StemVocabulary.of(
            sentences, stems=stems, suffixes=suffixes, min_count=self.min_count
        )


def preset(name: str = "cpu", kind: Kind = "rnng", *, fine_tuning: bool = False) -> Recipe:
    """Return the "cpu" recipe, or the "paper" one with the sizes of Kim et al. 2019."""
    training = TrainingSettings(
        epochs=5, batch_size=32, learning_rate=8e-3, max_gradient_norm=5.0, schedule="linear"
    )
    recipe = Recipe(Architecture(kind), training)
    if name == "paper":
        recipe = Recipe(
            architecture=Architecture(
                kind=kind, size=650, layers=2, inference_size=256, dropout=0.5
            ),
            training=training,
            vocabulary_size=10_000,
            min_count=1,
            max_words=80,
            samples=8,
        ).changed(epochs=18, batch_size=16, learning_rate=1e-3, schedule="plateau")
    elif name != "cpu":
        raise ConfigError(f"There is no preset {name!r}. Choose cpu or paper.")
    recipe = recipe.changed(
        folds_digits=True,
        as_published=kind != "lstm",
        # In a few epochs on given trees, the paper's rate would teach that network too little.
        inference_rate=2e-3 if (name, kind, fine_tuning) == ("cpu", "rnng", False) else 1e-4,
        warm_up_epochs=2,
        sampled_words=1000 if name == "cpu" else 0,
    )
    if fine_tuning:
        rate = recipe.training.learning_rate / 10
        return recipe.changed(epochs=1 if name == "cpu" else 10, learning_rate=rate)
    return recipe
