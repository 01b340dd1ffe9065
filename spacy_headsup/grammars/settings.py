"""What a grammar is made of and how it is trained, and the named presets."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self, get_args

from ..errors import ConfigError
from ..modelling.recipe import MAX_WORDS, BaseRecipe, check_counts, check_max_words
from ..modelling.training import Curriculum, TrainingSettings

Kind = Literal["scalar", "neural", "compound"]
ZRules = Literal["all", "words"]

# The start rule leads to a nonterminal, and every nonterminal has two children.
MIN_WORDS = 2


@dataclass(frozen=True)
class Architecture:
    """A grammar's parameterisation and sizes.

    `quick_start` makes the rule networks learn in far fewer steps than the paper's: symbols start
    far apart, the residual blocks are damped and the last hidden layer is normalised.
    The last three matter to a compound PCFG only. `z_rules` says what z conditions: "all" rules,
    as in the paper, or only the "words".
    """

    kind: Kind = "neural"
    nonterminals: int = 30
    preterminals: int = 60
    embedding_size: int = 128
    quick_start: bool = True
    z_size: int = 16
    encoder_size: int = 64
    z_rules: ZRules = "words"

    def __post_init__(self) -> None:
        choices = {
            "kind": get_args(Kind),
            "z_rules": get_args(ZRules),
            "quick_start": (True, False),
        }
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if name in choices and value not in choices[name]:
                raise ConfigError(f"{name} must be one of {choices[name]}, not {value!r}.")
            if name not in choices:
                check_counts(**{name: value})

    @property
    def symbols(self) -> int:
        """How many symbols can be the child of a binary rule."""
        return self.nonterminals + self.preterminals


@dataclass(frozen=True)
class Recipe(BaseRecipe[Architecture]):
    def __post_init__(self) -> None:
        check_counts(vocabulary_size=self.vocabulary_size)
        check_max_words(self.max_words)

    @property
    def max_words(self) -> int:
        """The longest sentence to train on."""
        return self.training.curriculum.stop if self.training.curriculum else MAX_WORDS

    def changed(self, *, max_words: int | None = None, **changes: Any) -> Self:
        if max_words is not None:
            old = self.training.curriculum or Curriculum(max_words, 0, max_words)
            changes["curriculum"] = replace(old, start=min(old.start, max_words), stop=max_words)
        return super().changed(**changes)


def preset(name: str = "cpu", kind: Kind = "neural", *, from_trees: bool = False) -> Recipe:
    """Return the "cpu" recipe, or the "paper" one.

    The paper's is that of Kim et al. 2019 for text, and of Li et al. 2020 for given trees.
    """
    if name not in ("cpu", "paper"):
        raise ConfigError(f"The preset must be cpu or paper, not {name!r}.")
    training = TrainingSettings(epochs=1, betas=(0.75, 0.999), max_gradient_norm=3.0)
    if name == "cpu":
        return Recipe(Architecture(kind), training, vocabulary_size=5000, min_count=2).changed(
            epochs=4,
            batch_size=16,
            learning_rate=0.1 if kind == "scalar" else 8e-3,
            schedule="linear",
            curriculum=Curriculum(30, 10, 60) if from_trees else Curriculum(15, 5, 30),
        )
    architecture = Architecture(
        kind, embedding_size=256, quick_start=False, z_size=64, encoder_size=512, z_rules="all"
    )
    return Recipe(architecture, training, vocabulary_size=10_000, min_count=1).changed(
        epochs=30 if from_trees else 10,
        batch_size=4,
        learning_rate=1e-3,
        schedule="plateau" if from_trees else "constant",
        curriculum=Curriculum(30, 5, 80) if from_trees else Curriculum(30, 1, 40),
    )
