"""Training a grammar, from raw sentences or from given tree shapes."""

import hashlib
import json
import random
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..errors import TooLittleTextError
from ..modelling.devices import seeded
from ..modelling.examples import Example, hold_out
from ..modelling.model import Trained
from ..modelling.recipe import MAX_WORDS
from ..modelling.training import train
from ..modelling.vocabulary import Vocabulary
from ..trees import Sentence, Tree
from .errors import GrammarError
from .grammar import Grammar
from .settings import MIN_WORDS, Recipe


class Induction(Trained[Grammar]):
    @property
    def grammar(self) -> Grammar:
        return self.model


def induce(
    corpus: Sequence[Sentence] | Sequence[Tree],
    recipe: Recipe,
    *,
    dev: Sequence[Sentence] | None = None,
    checkpoint_dir: Path | None = None,
    checkpoint_seconds: float = 60.0,
    verbose: bool = False,
) -> Induction:
    """Train on sentences, summing over all trees, or on trees, summing over labels only.

    The epoch with the lowest perplexity on `dev` is kept. Without `dev`, a seeded 5% of the
    corpus is held out for that.
    """
    settings, limit = recipe.training, recipe.max_words
    everything = [Example.of(source) for source in corpus]
    examples = [example for example in everything if MIN_WORDS <= len(example) <= limit]
    too_short = sum(len(example) < MIN_WORDS for example in everything)
    too_long = len(everything) - len(examples) - too_short
    needed = 2 if dev is None else 1
    if len(examples) < needed:
        raise TooLittleTextError(
            f"A grammar needs {needed} or more sentences of {MIN_WORDS} to {limit} words, and "
            f"there are {len(examples)} ({too_short} shorter, {too_long} longer). "
            + ("Raise the length limit." if too_long else "Give it more text.")
        )
    if dev is None:
        # Whatever the seed of the run, so that runs with different seeds can be compared.
        random.Random(0).shuffle(examples)
        examples, dev = hold_out(examples)
    dev = [sentence for sentence in dev if MIN_WORDS <= len(sentence.words) <= MAX_WORDS]
    if not dev:
        raise GrammarError(f"The dev text has no sentence of {MIN_WORDS} to {MAX_WORDS} words.")

    sentences = [example.words for example in examples]
    known = Vocabulary.count(sentences, size=recipe.vocabulary_size, min_count=recipe.min_count)
    with seeded(settings.seed):
        grammar = Grammar(recipe.architecture, known)
    if verbose:
        print(
            f"{len(examples):,} training sentences, {len(dev):,} dev sentences and "
            f"{len(grammar.vocabulary):,} terminals. Skipped {too_short:,} sentences of fewer "
            f"than {MIN_WORDS} words and {too_long:,} of more than {limit}.",
            file=sys.stderr,
        )
    history = train(
        grammar.network,
        examples,
        [len(example) for example in examples],
        lambda batch: -grammar.log_probability(batch).mean(),
        settings,
        dev_measure=lambda: grammar.perplexity(dev).value,
        checkpoint_dir=checkpoint_dir,
        checkpoint_seconds=checkpoint_seconds,
        identity=_digest(grammar, examples, dev),
        description=f"{recipe.architecture.kind.capitalize()} PCFG",
        verbose=verbose,
    )
    facts = {
        "from": "text" if examples[0].shape is None else "trees",
        "train_sentences": len(examples),
        "dev_sentences": len(dev),
        "skipped_too_short": too_short,
        "skipped_too_long": too_long,
        "terminals": len(known),
        "seconds": sum(epoch.seconds for epoch in history.epochs),
    }
    return Induction.of(grammar, recipe, history, facts)


def _digest(grammar: Grammar, examples: Sequence[Example], dev: Sequence[Sentence]) -> str:
    described = [
        asdict(grammar.architecture),
        grammar.vocabulary.terminals,
        [(example.words, example.shape) for example in examples],
        [sentence.words for sentence in dev],
    ]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()
