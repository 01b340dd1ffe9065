"""`headsup fit`: teaching a parser from raw text, from a few trees, or from both."""

from dataclasses import replace
from pathlib import Path

from ..parsing.refined.method import Refined
from ..processing.inputs import Corpus
from ..processing.language import for_treebank
from ..processing.loading import load_pipeline
from ..processing.options import ParserOptions
from ..processing.saving import training_into
from ..training.learning import learner
from ..training.options import FitOptions
from ..trees import Treebank


def fit_pipeline(
    output: Path,
    corpus: Corpus | None,
    treebank: Treebank | None,
    partial: bool | None,
    parser_options: ParserOptions,
    options: FitOptions,
) -> None:
    chosen = replace(parser_options, method=parser_options.method or Refined.name)
    if corpus is None:
        assert treebank is not None
        pipeline = load_pipeline(for_treebank(chosen, treebank), tokenised=True)
    else:
        pipeline = corpus.pipeline(chosen)
    nlp, parser = pipeline
    if treebank is not None:
        learner(parser.core())  # A method that cannot learn says so now.
    source = corpus.source if corpus else None
    with training_into(output, pipeline, source, is_taught=treebank is not None) as folder:
        if corpus is not None:
            parser.fit_with(corpus.docs(nlp), replace(options, checkpoints=folder))
        if treebank is not None:
            parser.learn(treebank.trees, partial=partial, seed=options.seed, checkpoints=folder)
