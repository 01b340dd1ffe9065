"""Training a language model, from scratch or from a trained one."""

import hashlib
import json
import random
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from torch import Tensor

from ..errors import TooLittleTextError
from ..modelling.devices import seeded
from ..modelling.examples import Example, hold_out
from ..modelling.model import Trained
from ..modelling.training import train
from ..modelling.vocabulary import Vocabulary
from ..trees import Sentence, Tree
from .lstm import LSTM
from .model import LanguageModel, LanguageModelError, is_scorable
from .objectives import supervised_objective, variational_bound
from .settings import Kind, Recipe, Sampling

# Enough to choose an epoch: every epoch gets the same random numbers.
DEV_SAMPLING = Sampling(samples=10, temperature=1.0)


def check_init(init: LanguageModel, kind: Kind) -> None:
    if (init.architecture.kind == "lstm") != (kind == "lstm"):
        raise LanguageModelError(
            f"A model of kind {init.architecture.kind} cannot be fine-tuned as kind {kind}. "
            "An lstm stays an lstm, and an rnng or urnng can become either."
        )


def fit(
    corpus: Sequence[Sentence] | Sequence[Tree],
    recipe: Recipe,
    *,
    init: LanguageModel | None = None,
    dev: Sequence[Sentence] | None = None,
    checkpoint_dir: Path | None = None,
    checkpoint_seconds: float = 60.0,
    verbose: bool = False,
) -> Trained[LanguageModel]:
    """Train an RNNG on trees, or an LSTM or a URNNG on the words of sentences or trees.

    A copy of `init` is trained further, with its own sizes and vocabulary. The epoch with the
    lowest perplexity on `dev` is kept; without `dev`, a seeded 5% of the corpus is held out.
    """
    kind = recipe.architecture.kind
    if kind == "rnng" and not all(isinstance(source, Tree) for source in corpus):
        raise LanguageModelError("An RNNG trains on trees. Parse the sentences, or use a URNNG.")
    usable = [e for e in map(Example.of, corpus) if 1 <= len(e) <= recipe.max_words]
    examples, dev = _hold_out(usable, dev, recipe.max_words)
    model = _first_model(examples, recipe, init)
    counts = {
        "train_sentences": len(examples),
        "dev_sentences": len(dev),
        "skipped": len(corpus) - len(usable),
        "vocabulary": len(model.vocabulary),
    }
    if verbose:
        summary = (
            "{train_sentences:,} training sentences, {dev_sentences:,} dev sentences and "
            "{vocabulary:,} known words. Skipped {skipped:,} with no word or more than {limit}."
        )
        print(summary.format(limit=recipe.max_words, **counts), file=sys.stderr)
    start = hashlib.sha256(init.to_bytes()).hexdigest() if init else None
    data = [model.vocabulary.terminals, list(map(vars, examples)), [s.words for s in dev]]
    history = train(
        model.network,
        examples,
        list(map(len, examples)),
        lambda batch: -_objective(model, batch, recipe.samples).mean(),
        recipe.training,
        dev_measure=lambda: model.perplexity(dev, DEV_SAMPLING).value,
        identity=json.dumps([asdict(model.architecture), recipe.samples, start, data]),
        description=kind.upper(),
        checkpoint_dir=checkpoint_dir,
        checkpoint_seconds=checkpoint_seconds,
        verbose=verbose,
    )
    used = replace(recipe, architecture=model.architecture)
    return Trained.of(model, used, history, {"kind": kind, "init": start, **counts})


def _hold_out(
    examples: list[Example], dev: Sequence[Sentence] | None, limit: int
) -> tuple[list[Example], list[Sentence]]:
    if dev is None:
        examples, dev = hold_out(random.Random(0).sample(examples, len(examples)))
    if not examples:
        raise TooLittleTextError(
            f"There are too few sentences of 1 to {limit} words to train on. "
            "Give more text, or raise the length limit."
        )
    if not any(map(is_scorable, dev)):
        raise LanguageModelError("The dev text has no sentence that can be scored.")
    return examples, list(filter(is_scorable, dev))


def _first_model(
    examples: Sequence[Example], recipe: Recipe, init: LanguageModel | None
) -> LanguageModel:
    with seeded(recipe.training.seed):
        if init is not None:
            check_init(init, recipe.architecture.kind)
            architecture = replace(init.architecture, kind=recipe.architecture.kind)
            model = LanguageModel(architecture, init.vocabulary)
            model.network.load_state_dict(init.network.state_dict())
            return model
        sentences = [example.words for example in examples]
        known = Vocabulary.count(sentences, size=recipe.vocabulary_size, min_count=recipe.min_count)
        model = LanguageModel(recipe.architecture, known)
    end = [model.network.boundary] if isinstance(model.network, LSTM) else []
    model.network.words.start_from_counts([known.encode(words) + end for words in sentences])
    return model


def _objective(model: LanguageModel, batch: Sequence[Example], samples: int) -> Tensor:
    sentences = [model.vocabulary.encode(example.words) for example in batch]
    if isinstance(model.network, LSTM):
        return model.network(sentences).sum(1)
    if model.architecture.kind == "urnng":
        return variational_bound(model.network, sentences, samples)
    return supervised_objective(model.network, sentences, [e.shape or () for e in batch])
