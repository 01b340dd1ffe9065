"""Training a grammar, from raw sentences or from given tree shapes."""

import hashlib
import json
import random
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from ..errors import TooLittleTextError
from ..io.files import PathLike, write_versioned
from ..modelling.examples import MIN_WORDS, Example
from ..modelling.training import History, train
from ..modelling.vocabulary import Vocabulary
from ..trees import Sentence, Tree
from .errors import GrammarError
from .grammar import Grammar
from .settings import MAX_WORDS, Recipe

DEV_SHARE = 0.05
RECORD_FILE, RECORD_FORMAT, RECORD_VERSION = "training.json", "headsup-grammar-training", 1


@dataclass(frozen=True)
class Induction:
    """A trained grammar, and how it came about. The counts are of sentences."""

    grammar: Grammar
    recipe: Recipe
    from_trees: bool
    history: History
    train_sentences: int
    dev_sentences: int
    too_short: int
    too_long: int

    def to_dict(self) -> dict[str, Any]:
        best = self.history.best_epoch
        return {
            "from": "trees" if self.from_trees else "text",
            "train_sentences": self.train_sentences,
            "dev_sentences": self.dev_sentences,
            "skipped_too_short": self.too_short,
            "skipped_too_long": self.too_long,
            "terminals": len(self.grammar.vocabulary),
            "best_epoch": best + 1,
            "dev_perplexity": self.history.epochs[best].dev,
            "seconds": sum(epoch.seconds for epoch in self.history.epochs),
            "recipe": asdict(self.recipe),
            "epochs": [asdict(epoch) for epoch in self.history.epochs],
        }

    def save(self, folder: PathLike) -> None:
        """Write the grammar, and the record of its training beside it."""
        self.grammar.save(folder)
        write_versioned(Path(folder) / RECORD_FILE, RECORD_FORMAT, RECORD_VERSION, self.to_dict())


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
        held_out = max(1, round(DEV_SHARE * len(examples)))
        dev = [Sentence.from_tokens(example.words) for example in examples[:held_out]]
        examples = examples[held_out:]
    dev = [sentence for sentence in dev if MIN_WORDS <= len(sentence.words) <= MAX_WORDS]
    if not dev:
        raise GrammarError(f"The dev text has no sentence of {MIN_WORDS} to {MAX_WORDS} words.")

    grammar = _new_grammar(examples, recipe)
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
    from_trees = examples[0].shape is not None
    return Induction(
        grammar, recipe, from_trees, history, len(examples), len(dev), too_short, too_long
    )


def _new_grammar(examples: Sequence[Example], recipe: Recipe) -> Grammar:
    sentences = [example.words for example in examples]
    vocabulary = Vocabulary.count(
        sentences, size=recipe.vocabulary_size, min_count=recipe.min_count
    )
    with torch.random.fork_rng():
        torch.manual_seed(recipe.training.seed)
        return Grammar(recipe.architecture, vocabulary)


def _digest(grammar: Grammar, examples: Sequence[Example], dev: Sequence[Sentence]) -> str:
    described = [
        asdict(grammar.architecture),
        grammar.vocabulary.terminals,
        [(example.words, example.shape) for example in examples],
        [sentence.words for sentence in dev],
    ]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()
