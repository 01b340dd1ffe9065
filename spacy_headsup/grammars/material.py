"""What a grammar learns from: the lessons that fit its recipe, and those that are held out."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from jaxtyping import Float

from ..errors import TooLittleTextError
from ..training.generative.examples import Example, hold_out
from ..training.generative.vocabulary import Vocabulary
from ..training.plan import plan_epochs
from ..trees import Sentence, Tree
from .errors import GrammarError
from .guide import CueGuide
from .objective import Lesson
from .retrieval import check_images
from .settings import MIN_WORDS, Recipe

_MOST_EPOCHS = 20
_WHOLE_SENTENCE_WORDS = 4


@dataclass(frozen=True, kw_only=True)
class Material:
    # As it was given, but fitted to the corpus.
    recipe: Recipe
    lessons: list[Lesson]
    # The sentences that choose the epoch, and those on which agreement is measured.
    dev: list[Sentence]
    held: list[Lesson]
    # The numbers of the lessons that wait for the second half of the epochs.
    fragments: set[int]
    too_short: int
    too_long: int
    # Every sentence of the corpus, and the direction that overrules the cues' test of them.
    text: list[Sentence]
    direction: str | None
    images: Float[np.ndarray, "sentences features"] | None

    @classmethod
    def of(
        cls,
        corpus: Sequence[Sentence] | Sequence[Tree],
        recipe: Recipe,
        *,
        dev: Sequence[Sentence] | None = None,
        guide: Sequence[Tree] | None = None,
        direction: str | None = None,
        images: Float[np.ndarray, "sentences features"] | None = None,
    ) -> Self:
        if images is not None:
            images = np.asarray(images, np.float32)
            recipe = recipe.changed(image_size=images.shape[-1])
        if recipe.start == "random":  # Its trees are to show what the words alone teach.
            recipe = recipe.changed(reads_punctuation=False)
        limit, everything = recipe.max_words, _lessons(corpus, recipe, guide, images)
        lessons = [lesson for lesson in everything if MIN_WORDS <= len(lesson.example) <= limit]
        too_short = sum(len(lesson.example) < MIN_WORDS for lesson in everything)
        too_long = len(everything) - len(lessons) - too_short
        needed = 2 if dev is None else 1
        if len(lessons) < needed:
            raise TooLittleTextError(
                f"A grammar needs {needed} or more sentences of {MIN_WORDS} to {limit} words, and "
                f"there are {len(lessons)} ({too_short} shorter, {too_long} longer). "
                + ("Raise the length limit." if too_long else "Give it more text.")
            )
        if dev is None:
            # Whatever the seed of the run, so that runs with different seeds can be compared.
            random.Random(0).shuffle(lessons)
            lessons, held = hold_out(lessons)
            dev = [lesson.sentence for lesson in held]
        else:  # The parser has not read those sentences.
            held = (
                lessons if guide else [Lesson(Example.of(sentence), sentence) for sentence in dev]
            )
        longest = recipe.architecture.max_words
        dev = [sentence for sentence in dev if MIN_WORDS <= len(sentence.words) <= longest]
        if not dev:
            raise GrammarError(f"The dev text has no sentence of {MIN_WORDS} to {longest} words.")
        fragments = _fragments(lessons) if recipe.sentences_first else set()
        return cls(
            recipe=_long_enough(recipe, [len(lesson.example) for lesson in lessons], fragments),
            lessons=lessons,
            dev=dev,
            held=held,
            fragments=fragments,
            too_short=too_short,
            too_long=too_long,
            text=[lesson.sentence for lesson in everything],
            direction=direction,
            images=images,
        )

    @property
    def lengths(self) -> list[int]:
        return [len(lesson.example) for lesson in self.lessons]

    @property
    def is_text(self) -> bool:
        return self.lessons[0].example.shape is None

    @property
    def is_unguided(self) -> bool:
        return self.is_text and self.recipe.start == "random"

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self.recipe.vocabulary([lesson.example.words for lesson in self.lessons])

    @cached_property
    def cues(self) -> CueGuide:
        return CueGuide(self.text, self.direction)

    @property
    def guiding_cues(self) -> CueGuide | None:
        return None if self.recipe.start == "random" else self.cues

    def __str__(self) -> str:
        cues = self.guiding_cues
        return (
            f"{len(self.lessons):,} training sentences, {len(self.dev):,} dev sentences and "
            f"{len(self.vocabulary):,} terminals. Skipped {self.too_short:,} sentences of fewer "
            f"than {MIN_WORDS} words and {self.too_long:,} of more than {self.recipe.max_words}."
            + (f"\nThe guide's direction is {cues.counts.direction}." if cues else "")
        )


def _lessons(
    corpus: Sequence[Sentence] | Sequence[Tree],
    recipe: Recipe,
    guide: Sequence[Tree] | None,
    images: np.ndarray | None,
) -> list[Lesson]:
    if (recipe.start == "parser") != (guide is not None):
        raise GrammarError('Give the parser\'s trees as `guide`, and set start to "parser".')
    if (recipe.architecture.kind == "grounded") != (images is not None):
        raise GrammarError("A grounded PCFG needs `images`, and no other kind reads them.")
    lessons = [
        Lesson(
            Example.of(source),
            Sentence.from_tokens(source.tokens) if isinstance(source, Tree) else source,
        )
        for source in corpus
    ]
    if guide is not None:
        if [tree.tokens for tree in guide] != [lesson.sentence.tokens for lesson in lessons]:
            raise GrammarError("The guide needs a tree for each sentence, with the same tokens.")
        lessons = [
            replace(lesson, parsed=tree) for lesson, tree in zip(lessons, guide, strict=True)
        ]
    if images is not None:
        check_images(images, len(lessons), recipe.architecture.image_size)
        rows = torch.from_numpy(images)
        lessons = [replace(lesson, image=row) for lesson, row in zip(lessons, rows, strict=True)]
    return lessons


def _fragments(lessons: Sequence[Lesson]) -> set[int]:
    """Find the headings and their like: very short, or with no mark at the end."""
    found = {
        number
        for number, lesson in enumerate(lessons)
        if len(lesson.example) < _WHOLE_SENTENCE_WORDS
        or lesson.sentence.word_positions[-1] == len(lesson.sentence) - 1
    }
    # Where most are so, the text is just written without full stops.
    return found if len(found) < len(lessons) / 2 else set()


def _long_enough(recipe: Recipe, lengths: Sequence[int], fragments: set[int]) -> Recipe:
    settings = recipe.training
    while (
        settings.epochs < _MOST_EPOCHS
        and sum(map(len, plan_epochs(lengths, settings, fragments))) < recipe.min_updates
    ):
        settings = replace(settings, epochs=settings.epochs + 1)
    return replace(recipe, training=settings)
