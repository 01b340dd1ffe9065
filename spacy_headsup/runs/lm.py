"""`headsup lm`: training a language model on a corpus."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from .. import grammars, language_models
from ..errors import ConfigError
from ..io.writing import real_path
from ..language_models.fitting import check_init
from ..processing.training import Training
from ..training.generative.model import Trained
from ..trees import Sentence, Tree


def train_language_model(
    run: Training, recipe: language_models.Recipe, init: Path | None, grammar: Path | None
) -> Trained:
    kind, start = recipe.architecture.kind, None
    if kind != "rnng" and (run.parser.names_a_parser or grammar):
        raise ConfigError(
            f"--kind {kind} reads no trees, so it needs no parser or grammar. "
            "Train an rnng on them, and fine-tune that with --init."
        )
    if run.parser.names_a_parser and grammar:
        raise ConfigError("Take the trees from --grammar or from a parser, not from both.")
    if init is not None:
        if real_path(init) == real_path(run.output):
            raise ConfigError("Fine-tuning keeps the model of --init. Give another --output.")
        check_init(start := language_models.LanguageModel.load(init), kind)
    corpus, dev = run.start(language_models.LanguageModel)
    examples: Iterable[Sentence | Tree]
    if grammar is not None:
        pcfg = grammars.Grammar.load(grammar)
        examples = grammars.parse(pcfg, corpus.sentences(run.parser), verbose=True)
    else:
        examples = run.trees(corpus) if kind == "rnng" else corpus.each_sentence(run.parser)
    return run.finish(partial(language_models.fit, examples, recipe, init=start, dev=dev))
