"""Fitting a parser on a corpus: a whole pipeline, a small one, or only the ranking of its heads."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from ..errors import OutputError
from ..io.outputs import is_forced
from ..io.writing import check_apart, check_outside, real_path
from ..models.folder import check_parser_folder
from ..models.learned import Learned
from ..models.ranking import RANKING_FILE, AttentionRanking
from ..parsing.attention.method import AttentionMethod
from ..parsing.refined.method import Refined
from ..processing.inputs import Corpus
from ..processing.language import for_treebank
from ..processing.loading import Pipeline, load_pipeline
from ..processing.options import ParserOptions
from ..processing.preparing import prepare
from ..processing.reading import Reading
from ..processing.saving import pipeline_folder, save_pipeline
from ..training.learning import learner
from ..training.options import DistilOptions, FitOptions
from ..trees import Treebank


def fit_pipeline(
    output: Path,
    corpus: Corpus | None,
    treebank: Treebank | None,
    partial: bool | None,
    parser_options: ParserOptions,
    options: FitOptions,
) -> None:
    """Learn from raw text, from a few trees, or from both, and save the pipeline."""
    chosen = replace(parser_options, method=parser_options.method or Refined.name)
    if corpus is not None:
        chosen = corpus.with_language(chosen)
    elif treebank is not None:
        chosen = for_treebank(chosen, treebank)
    nlp, parser = pipeline = load_pipeline(chosen, tokenised=corpus is None or corpus.is_tokenised)
    if treebank is not None:
        learner(parser.core())  # A method that cannot learn says so now.
    with _saving(pipeline, output, is_taught=treebank is not None) as folder:
        if corpus is not None:
            parser.fit_with(corpus.docs(nlp), replace(options, checkpoints=folder))
        if treebank is not None:
            parser.learn(treebank.trees, partial=partial, seed=options.seed, checkpoints=folder)


def distil_pipeline(
    source: str, output: Path, reading: Reading, teacher: ParserOptions, options: DistilOptions
) -> dict[str, float]:
    """Save a pipeline with a small model, and return how far that agrees with its teacher."""
    check_apart(output, teacher.pipeline)  # Saving there would remove the teacher's encoder.
    check_outside(source, output)
    with pipeline_folder(output, source):
        corpus = Corpus(source, reading)
        nlp, parser = pipeline = load_pipeline(
            corpus.with_language(teacher), tokenised=corpus.is_tokenised
        )
        with _saving(pipeline, output, is_taught=False) as folder:
            prepare(pipeline, corpus)
            return parser.distil(corpus.docs(nlp), **asdict(replace(options, checkpoints=folder)))


@contextmanager
def _saving(pipeline: Pipeline, output: Path, *, is_taught: bool) -> Iterator[Path]:
    """Yield a folder for checkpoints, which stays until the pipeline has been saved."""
    parser = pipeline.parser
    check_parser_folder(old_parser := output / parser.name, {})
    keeps_lessons = is_taught or is_forced() or parser.learned.from_users_trees
    if not keeps_lessons and Learned.load(old_parser).from_users_trees:
        raise OutputError(
            f"The parser in {output} has learnt from trees, and this one has not. Go on from it "
            f"with --pipeline {output}, choose another folder, or replace it with --force."
        )
    checkpoints = real_path(output).with_name(f".{real_path(output).name}.checkpoints")
    with suppress(OSError):  # A method that needs them will report it.
        checkpoints.mkdir(0o700, exist_ok=True)  # They hold the user's words.
    try:
        yield checkpoints
    finally:
        with suppress(OSError):  # It goes if nothing was kept in it.
            checkpoints.rmdir()
    save_pipeline(pipeline, output)
    shutil.rmtree(checkpoints, ignore_errors=True)


def rank_corpus(
    source: str, output: Path | None, reading: Reading, chosen: ParserOptions, options: FitOptions
) -> AttentionRanking:
    RANKING_FILE.check_output(output, source)
    corpus = Corpus(source, reading)
    chosen = replace(corpus.with_language(chosen), method=AttentionMethod.name)
    nlp, parser = load_pipeline(chosen, tokenised=corpus.is_tokenised)
    ranking = parser.fit_with(corpus.docs(nlp), replace(options, rerank=True)).ranking
    assert ranking is not None
    made_from = {**ranking.made_from, "text": Path(source).name, "language": nlp.lang}
    ranking = replace(ranking, made_from=made_from)
    if output is not None:
        ranking.save(output)
    return ranking
