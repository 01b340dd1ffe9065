"""Training a grammar, from raw sentences or from given tree shapes."""

import hashlib
import json
import random
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float

from ..encoders.devices import seeded
from ..errors import TooLittleTextError
from ..training.generative.examples import Example, hold_out
from ..training.generative.model import Trained
from ..training.generative.rules import NeuralRules
from ..training.loop import train
from ..training.plan import plan_epochs
from ..trees import Sentence, Tree
from .agreement import agreement_measure, warn_if_low
from .errors import GrammarError
from .grammar import Grammar
from .guide import CueGuide
from .lexicalised import LexicalisedRules
from .objective import Lesson, Objective
from .retrieval import check_images
from .settings import MIN_WORDS, Recipe
from .vectors import start_from_vectors

_MOST_EPOCHS = 20
_WHOLE_SENTENCE_WORDS = 4


class Induction(Trained[Grammar]):
    @property
    def grammar(self) -> Grammar:
        return self.model

    def __str__(self) -> str:
        if (agreement := self.record["guide_agreement"]) is None:
            return super().__str__()
        return f"{super().__str__()}, {agreement:.0f} F1 against the guide's trees"


def induce(
    corpus: Sequence[Sentence] | Sequence[Tree],
    recipe: Recipe,
    *,
    dev: Sequence[Sentence] | None = None,
    guide: Sequence[Tree] | None = None,
    direction: str | None = None,
    images: Float[np.ndarray, "sentences features"] | None = None,
    checkpoint_dir: Path | None = None,
    checkpoint_seconds: float = 60.0,
    verbose: bool = False,
) -> Induction:
    """Train on sentences, summing over all trees, or on trees, summing over labels only.

    Of the epochs that have not left their guide, the one with the lowest perplexity on `dev` is
    kept. Without `dev`, a seeded 5% of the corpus is held out for that. `guide` has a tree for
    each sentence, for the start "parser".
    `direction` overrules the cues' test. A grounded PCFG needs a row of `images` a sentence.
    """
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
        held = lessons if guide else [Lesson(Example.of(sentence), sentence) for sentence in dev]
    longest = recipe.architecture.max_words
    dev = [sentence for sentence in dev if MIN_WORDS <= len(sentence.words) <= longest]
    if not dev:
        raise GrammarError(f"The dev text has no sentence of {MIN_WORDS} to {longest} words.")

    grammar, from_text = _first_grammar(recipe, lessons), lessons[0].example.shape is None
    known = grammar.vocabulary
    if images is not None:
        grammar.matcher.centre_on(torch.from_numpy(images))
    is_guided = recipe.start != "random"
    cues = CueGuide((lesson.sentence for lesson in everything), direction) if is_guided else None
    if verbose:
        print(
            f"{len(lessons):,} training sentences, {len(dev):,} dev sentences and "
            f"{len(known):,} terminals. Skipped {too_short:,} sentences of fewer "
            f"than {MIN_WORDS} words and {too_long:,} of more than {limit}."
            + (f"\nThe guide's direction is {cues.counts.direction}." if cues else ""),
            file=sys.stderr,
        )
    lengths = [len(lesson.example) for lesson in lessons]
    fragments = _fragments(lessons) if recipe.sentences_first else set()
    recipe = _long_enough(recipe, lengths, fragments)
    objective = Objective(grammar, recipe, cues)
    history = train(
        grammar.network,
        lessons,
        lengths,
        objective,
        recipe.training,
        dev_measure=lambda: grammar.perplexity(dev).value,
        agreement=agreement_measure(grammar, cues, held, limit) if cues and from_text else None,
        held_back=fragments,
        progress=objective.progress,
        checkpoint_dir=checkpoint_dir,
        checkpoint_seconds=checkpoint_seconds,
        identity=_digest(objective, lessons, dev),
        description=f"{recipe.architecture.kind.capitalize()} PCFG",
        verbose=verbose,
    )
    warn_if_low(agreement := history.epochs[history.best_epoch].agreement)
    facts: dict[str, object] = {
        "from": "text" if from_text else "trees",
        "train_sentences": len(lessons),
        "dev_sentences": len(dev),
        "skipped_too_short": too_short,
        "skipped_too_long": too_long,
        "terminals": len(known),
        "seconds": sum(epoch.seconds for epoch in history.epochs),
        "start": recipe.start,
        "updates": objective.progress.steps,
        "direction": cues.counts.direction if cues else None,
        "guide_agreement": agreement,
    }
    return Induction.of(grammar, recipe, history, facts)


def _first_grammar(recipe: Recipe, lessons: Sequence[Lesson]) -> Grammar:
    text = [lesson.example.words for lesson in lessons]
    known, sizes = recipe.vocabulary(text), recipe.architecture
    # Word classes are a great help where nothing else guides the start, and no help otherwise.
    is_unguided = recipe.start == "random" and lessons[0].example.shape is None
    with seeded(recipe.training.seed):
        grammar = Grammar(sizes, known)
        if isinstance(network := grammar.network, NeuralRules | LexicalisedRules):
            if grammar.is_lexicalised or (is_unguided and sizes.quick_start):
                start_from_vectors(network, map(known.encode, text))
            if recipe.sampled_words:
                network.emissions.sampled_share = recipe.sampled_words / len(known)
    return grammar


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


def _digest(objective: Objective, lessons: Sequence[Lesson], dev: Sequence[Sentence]) -> str:
    cues = objective.cues
    settings = asdict(objective.recipe) | {"training": cues and cues.counts.direction}
    words = objective.grammar.vocabulary.terminals, [sentence.words for sentence in dev]
    digest = hashlib.sha256(json.dumps([settings, words]).encode())
    for lesson in lessons:
        spans = lesson.parsed and [node.span for node in lesson.parsed.nodes]
        digest.update(json.dumps([lesson.sentence.tokens, lesson.example.shape, spans]).encode())
        digest.update(b"" if lesson.image is None else lesson.image.numpy().tobytes())
    return digest.hexdigest()
