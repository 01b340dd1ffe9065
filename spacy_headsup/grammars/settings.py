"""What a grammar is made of and how it is trained, and the named presets."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self, get_args

from ..errors import ConfigError
from ..training.generative.recipe import MAX_WORDS, BaseRecipe, check_counts, check_max_words
from ..training.plan import Curriculum, TrainingSettings

Kind = Literal["scalar", "neural", "compound", "lexicalised", "grounded"]
ZRules = Literal["all", "symbols", "words", "none"]
Start = Literal["cues", "parser", "random"]

# The start rule leads to a nonterminal, and every nonterminal has two children.
MIN_WORDS = 2
# Its chart takes time to the fourth power of this.
MAX_LEXICALISED_WORDS = 80
IMAGE_ENCODER = "microsoft/resnet-50"


@dataclass(frozen=True)
class Architecture:
    """A grammar's parameterisation and sizes.

    `quick_start` makes the rule networks learn in far fewer steps than the paper's: symbols start
    far apart, the residual blocks are damped and the last hidden layer is normalised.
    `z_rules` says how a compound or grounded PCFG's z conditions the rules: "all" through their
    networks, as in the paper; by one score for each word and each child of the "symbols"; or by
    one for the "words" alone. A lexicalised PCFG's z conditions all, unless this is "none".
    `rule_rank` is a lexicalised PCFG's, and `image_size` is the width of what a grounded one's
    `image_encoder` gives. Minimum-risk parsing divides the rules' log probabilities by
    `temperature`, and with `reads_punctuation` it adds the punctuation's scores to the spans'.
    """

    kind: Kind = "neural"
    nonterminals: int = 30
    preterminals: int = 60
    embedding_size: int = 128
    quick_start: bool = True
    z_size: int = 16
    encoder_size: int = 64
    z_rules: ZRules = "words"
    temperature: float = 1.0
    rule_rank: int = 64
    image_encoder: str = ""
    image_size: int = 1
    reads_punctuation: bool = False

    def __post_init__(self) -> None:
        choices = {
            "kind": get_args(Kind),
            "z_rules": get_args(ZRules),
            "quick_start": (True, False),
            "reads_punctuation": (True, False),
        }
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if name in choices and value not in choices[name]:
                raise ConfigError(f"{name} must be one of {choices[name]}, not {value!r}.")
            if name not in (*choices, "image_encoder", "temperature"):
                check_counts(**{name: value})
        if self.z_rules == "none" and self.kind in ("compound", "grounded"):
            raise ConfigError(f"A {self.kind} PCFG needs a z. Without one, choose the kind neural.")
        if not 0 < self.temperature < math.inf:
            raise ConfigError(f"temperature must be above 0, not {self.temperature}.")

    @property
    def has_z(self) -> bool:
        return self.kind in ("compound", "grounded", "lexicalised") and self.z_rules != "none"

    @property
    def max_words(self) -> int:
        """The longest sentence that gets one chart."""
        return MAX_LEXICALISED_WORDS if self.kind == "lexicalised" else MAX_WORDS

    @property
    def symbols(self) -> int:
        """How many symbols can be the child of a binary rule."""
        return self.nonterminals + self.preterminals


@dataclass(frozen=True)
class Recipe(BaseRecipe[Architecture]):
    """The guide that `start` names fades out over `guided_updates`, or over half of a short run.

    A small corpus gets more epochs, to come near `min_updates`. With `sentences_first`, headings
    and other fragments wait for the second half of the epochs. So many `restarts` are tried
    briefly, and the best is trained. None is 4 for the cpu preset's random start on text, else 1.
    """

    start: Start = "random"
    guided_updates: int = 1500
    min_updates: int = 0
    sentences_first: bool = False
    restarts: int | None = None

    def __post_init__(self) -> None:
        if self.start not in get_args(Start):
            raise ConfigError(f"start must be cues, parser or random, not {self.start!r}.")
        check_counts(vocabulary_size=self.vocabulary_size, guided_updates=self.guided_updates)
        check_counts(restarts=1 if self.restarts is None else self.restarts)
        check_max_words(self.max_words, self.architecture.max_words)

    @property
    def max_words(self) -> int:
        """The longest sentence to train on."""
        curriculum = self.training.curriculum
        return curriculum.stop if curriculum else self.architecture.max_words

    def changed(self, *, max_words: int | None = None, **changes: Any) -> Self:
        if max_words is not None:
            old = self.training.curriculum or Curriculum(max_words, 0, max_words)
            changes["curriculum"] = replace(old, start=min(old.start, max_words), stop=max_words)
        if changes.get("epochs") is not None:
            changes.setdefault("min_updates", 0)
        return super().changed(**changes)


def preset(name: str = "cpu", kind: Kind = "neural", *, from_trees: bool = False) -> Recipe:
    """Return the "cpu" recipe, or the "paper" one.

    The paper's is that of Kim et al. 2019 for text, and of Li et al. 2020 for given trees.
    """
    if name not in ("cpu", "paper"):
        raise ConfigError(f"The preset must be cpu or paper, not {name!r}.")
    training = TrainingSettings(epochs=1, betas=(0.75, 0.999), max_gradient_norm=3.0)
    recipe = Recipe(Architecture(kind), training, folds_digits=True)
    if kind == "lexicalised":
        recipe = recipe.changed(nonterminals=10, preterminals=20)
    if kind == "grounded":
        recipe = recipe.changed(image_encoder=IMAGE_ENCODER)
    if name == "paper":
        return recipe.changed(
            embedding_size=256,
            quick_start=False,
            z_size=64,
            encoder_size=512,
            z_rules="all",
            vocabulary_size=10_000,
            min_count=1,
            epochs=30 if from_trees else 10,
            batch_size=4,
            learning_rate=1e-3,
            schedule="plateau" if from_trees else "constant",
            curriculum=Curriculum(30, 5, 80) if from_trees else Curriculum(30, 1, 40),
        )
    # Given trees leave nothing to guide but a lexicalised PCFG's heads.
    is_guided = kind == "lexicalised" or not from_trees
    return recipe.changed(
        z_rules="symbols" if kind == "grounded" else "all",
        endings=100,
        reads_punctuation=not from_trees,
        letters=0 if from_trees else 100,
        sampled_words=300,
        # An induced grammar is too sure of its trees. Chosen on CRAFT train.
        temperature=1.0 if from_trees or kind == "lexicalised" else 1.75,
        start="cues" if is_guided else "random",
        min_updates=4000 if is_guided else 0,
        sentences_first=not from_trees,
        epochs=4,
        batch_size=16,
        learning_rate=0.1 if kind == "scalar" else 8e-3,
        schedule="linear",
        curriculum=Curriculum(30, 10, 60) if from_trees else Curriculum(15, 5, 30),
    )
