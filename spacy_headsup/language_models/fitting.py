"""Training a language model, from scratch or from a trained one."""

import hashlib
import json
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch import Tensor

from ..encoders.devices import seeded
from ..errors import TooLittleTextError
from ..training.generative.examples import Example, PackedExamples, hold_out
from ..training.generative.model import Trained
from ..training.loop import Progress, adam, train
from ..trees import Sentence, Tree
from .lstm import LSTM
from .model import LanguageModel, LanguageModelError, is_scorable
from .objectives import supervised_objective, variational_bound
from .settings import Kind, Recipe, Sampling

# Enough to choose an epoch: every epoch gets the same random numbers.
DEV_SAMPLING = Sampling(samples=10, temperature=1.0)
_INFERENCE_MAX_NORM = 1.0


def check_init(init: LanguageModel, kind: Kind) -> None:
    if (init.architecture.kind == "lstm") != (kind == "lstm"):
        raise LanguageModelError(
            f"A model of kind {init.architecture.kind} cannot be fine-tuned as kind {kind}. "
            "An lstm stays an lstm, and an rnng or urnng can become either."
        )


def fit(
    corpus: Iterable[Sentence | Tree],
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
    The corpus is read once, and may be a stream.
    """
    kind, skipped = recipe.architecture.kind, 0

    def usable() -> Iterator[Example]:
        nonlocal skipped
        for source in corpus:
            if kind == "rnng" and not isinstance(source, Tree):
                raise LanguageModelError(
                    "An RNNG trains on trees. Parse the sentences, or use a URNNG."
                )
            if 1 <= len(example := Example.of(source)) <= recipe.max_words:
                yield example
            else:
                skipped += 1

    examples = PackedExamples(usable())
    numbers, dev = _hold_out(examples, dev, recipe.max_words)
    model = _first_model(examples, numbers, recipe, init)
    counts = {
        "train_sentences": len(numbers),
        "dev_sentences": len(dev),
        "skipped": skipped,
        "vocabulary": len(model.vocabulary),
    }
    if verbose:
        summary = (
            "{train_sentences:,} training sentences, {dev_sentences:,} dev sentences and "
            "{vocabulary:,} known words. Skipped {skipped:,} with no word or more than {limit}."
        )
        print(summary.format(limit=recipe.max_words, **counts), file=sys.stderr)
    start = hashlib.sha256(init.to_bytes()).hexdigest() if init else None
    used, progress = replace(recipe, architecture=model.architecture), Progress()
    words = [model.vocabulary.terminals, examples.digest(), [sentence.words for sentence in dev]]

    def batch_loss(batch: list[int]) -> Tensor:
        is_warming = init is None and recipe.warm_up_epochs
        warmth = progress.epochs / recipe.warm_up_epochs if is_warming else None
        return -_objective(model, [examples[n] for n in batch], recipe.samples, warmth).mean()

    history = train(
        model.network,
        numbers,
        list(map(examples.length, numbers)),
        batch_loss,
        recipe.training,
        dev_measure=lambda: model.perplexity(dev, DEV_SAMPLING).value,
        optimizer=_optimizer(model, recipe),
        progress=progress,
        identity=json.dumps([asdict(used) | {"training": None}, start, words]),
        description=kind.upper(),
        checkpoint_dir=checkpoint_dir,
        checkpoint_seconds=checkpoint_seconds,
        verbose=verbose,
    )
    return Trained.of(model, used, history, {"kind": kind, "init": start, **counts})


def _hold_out(
    examples: PackedExamples, dev: Sequence[Sentence] | None, limit: int
) -> tuple[list[int], list[Sentence]]:
    numbers = list(range(len(examples)))
    if dev is None:
        numbers, held = hold_out(random.Random(0).sample(numbers, len(numbers)))
        dev = [Sentence.from_tokens(examples.words(number)) for number in held]
    if not numbers:
        raise TooLittleTextError(
            f"There are too few sentences of 1 to {limit} words to train on. "
            "Give more text, or raise the length limit."
        )
    if not any(map(is_scorable, dev)):
        raise LanguageModelError("The dev text has no sentence that can be scored.")
    return numbers, list(filter(is_scorable, dev))


def _first_model(
    examples: PackedExamples, numbers: Sequence[int], recipe: Recipe, init: LanguageModel | None
) -> LanguageModel:
    with seeded(recipe.training.seed):
        if init is not None:
            check_init(init, recipe.architecture.kind)
            architecture = replace(init.architecture, kind=recipe.architecture.kind)
            model = LanguageModel(architecture, init.vocabulary)
            model.network.load_state_dict(init.network.state_dict())
        else:
            known = recipe.vocabulary(map(examples.words, numbers))
            model = LanguageModel(recipe.architecture, known)
            end = [model.network.boundary] if isinstance(model.network, LSTM) else []
            encoded = (known.encode(examples.words(number)) + end for number in numbers)
            model.network.words.start_from_counts(encoded)
    if recipe.sampled_words:
        model.network.words.sampled_share = recipe.sampled_words / len(model.network.words.bias)
    return model


def _optimizer(model: LanguageModel, recipe: Recipe) -> torch.optim.Optimizer | None:
    if isinstance(model.network, LSTM) or not recipe.inference_rate:
        return None
    inference = list(model.network.inference.parameters())
    generator = [weights for weights in model.network.parameters() if weights not in set(inference)]
    apart = {"params": inference, "lr": recipe.inference_rate, "max_norm": _INFERENCE_MAX_NORM}
    return adam([{"params": generator}, apart], recipe.training)


def _objective(
    model: LanguageModel, batch: Sequence[Example], samples: int, warmth: float | None
) -> Tensor:
    """`warmth` is the share of a new URNNG's warm-up that has passed."""
    sentences = [model.vocabulary.encode(example.words) for example in batch]
    if isinstance(model.network, LSTM):
        return model.network(sentences).sum(1)
    if model.architecture.kind == "rnng":
        return supervised_objective(model.network, sentences, [e.shape or () for e in batch])
    if warmth is None:
        return variational_bound(model.network, sentences, samples)
    return variational_bound(model.network, sentences, samples, min(warmth, 1), frozen=warmth >= 1)
