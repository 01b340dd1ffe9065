"""Fitting a parser on a corpus: a whole pipeline, a small one, or only the ranking of its heads."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import spacy
from spacy.language import Language

from ..corpus.reading import Reading
from ..errors import ConfigError
from ..io.writing import FileKind, check_apart, check_outside, check_writable, updating_folder
from ..parsing.heads.method import Heads
from ..parsing.heads.ranking import HeadRanking
from ..parsing.options import DistilOptions, FitOptions
from ..parsing.refined.method import Refined
from ..pipeline import parser_folder
from ..pipeline.factory import PARSER_FACTORY
from ..trees import Treebank
from .inputs import Corpus
from .options import ParserOptions
from .preparing import prepare

# Only its stamp tells that `fit` saved a pipeline with other components, so nothing matches.
_META = FileKind("a pipeline", ".json", rb"(?!)")


def check_pipeline_folder(output: Path, source: str | None, options: ParserOptions) -> None:
    """Allow a new or empty folder, a parser alone, one that `fit` saved, and one being refitted."""
    check_apart(output, source)
    check_writable(output / "meta.json")
    if all(file.name.startswith(".") for file in output.glob("*")):
        return
    factories = []
    if (output / "config.cfg").is_file() and (output / "meta.json").is_file():
        components = spacy.util.load_config(output / "config.cfg").get("components", {})
        factories = [component.get("factory") for component in components.values()]
    is_refitted = options.pipeline and Path(options.pipeline).resolve() == output.resolve()
    if PARSER_FACTORY not in factories or not (
        len(factories) == 1 or is_refitted or _META.has_stamp(output / "meta.json")
    ):
        raise ConfigError(
            f"{output} holds something other than a pipeline that `fit` or `distil` saved. "
            "Choose another folder."
        )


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
    nlp, parser = chosen.load(tokenised=corpus is None or corpus.is_tokenised)
    if treebank is not None:
        parser.learner()  # A method that cannot learn says so now.
    with _saving(nlp, parser.name, output) as folder:
        if corpus is not None:
            parser.fit_with(corpus.docs(nlp), replace(options, checkpoints=folder))
        if treebank is not None:
            parser.learn(treebank.trees, partial=partial, seed=options.seed, checkpoints=folder)


def distil_pipeline(
    source: str, output: Path, reading: Reading, teacher: ParserOptions, options: DistilOptions
) -> dict[str, float]:
    """Save a pipeline with a small model, and return how far that agrees with its teacher."""
    check_pipeline_folder(output, source, teacher)
    check_apart(output, teacher.pipeline)  # Saving there would remove the teacher's encoder.
    check_outside(source, output)
    corpus = Corpus(source, reading)
    nlp, parser = teacher.load(tokenised=corpus.is_tokenised)
    with _saving(nlp, parser.name, output) as folder:
        prepare(nlp, parser, corpus)
        return parser.distil(corpus.docs(nlp), **asdict(replace(options, checkpoints=folder)))


@contextmanager
def _saving(nlp: Language, parser: str, output: Path) -> Iterator[Path]:
    """Yield a folder for checkpoints, which stays until the pipeline has been saved."""
    parser_folder.check_folder(output / parser)
    checkpoints = output.resolve().with_name(f".{output.resolve().name}.checkpoints")
    yield checkpoints
    with updating_folder(output, (Path(parser, f) for f in parser_folder.OWN_FILES)) as new:
        nlp.to_disk(new)
        _META.stamp(new / "meta.json")
    shutil.rmtree(checkpoints, ignore_errors=True)


def rank_corpus(
    source: str, output: Path | None, reading: Reading, chosen: ParserOptions, options: FitOptions
) -> HeadRanking:
    HeadRanking.KIND.check_output(output, source)
    corpus = Corpus(source, reading)
    nlp, parser = replace(chosen, method=Heads.name).load(tokenised=corpus.is_tokenised)
    ranking = parser.fit_with(corpus.docs(nlp), replace(options, rerank=True)).ranking
    assert ranking is not None
    made_from = {**ranking.made_from, "text": Path(source).name, "language": nlp.lang}
    ranking = replace(ranking, made_from=made_from)
    if output is not None:
        ranking.save(output)
    return ranking
