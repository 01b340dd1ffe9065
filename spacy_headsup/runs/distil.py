"""`headsup distil`: teaching a small model a parser's trees of a corpus."""

from dataclasses import asdict, replace
from pathlib import Path

from ..io.writing import check_apart, check_outside
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.preparing import prepare
from ..processing.reading import Reading
from ..processing.saving import pipeline_folder, training_into
from ..training.options import DistilOptions


def distil_pipeline(
    source: str, output: Path, reading: Reading, teacher: ParserOptions, options: DistilOptions
) -> dict[str, float]:
    """Save a pipeline with a small model, and return how far that agrees with its teacher."""
    check_apart(output, teacher.pipeline)  # Saving there would remove the teacher's encoder.
    check_outside(source, output)
    with pipeline_folder(output, source):
        corpus = Corpus(source, reading)
        nlp, parser = pipeline = corpus.pipeline(teacher)
        with training_into(output, pipeline, source, is_taught=False) as folder:
            prepare(pipeline, corpus)
            return parser.distil(corpus.docs(nlp), **asdict(replace(options, checkpoints=folder)))
