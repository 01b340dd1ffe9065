"""Make the small English model with labels that ships in the package."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from projects.recipes.common.pupils import SMALL_SETTINGS, Pupil
from projects.recipes.common.reducing_student import whole_words
from projects.recipes.teacher_en import CALIBRATING, MADE_FROM, TEACHING
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.spans import calibration

SETTINGS = replace(SMALL_SETTINGS, epochs=16)
WORDS, SIZES = 40_000, {"common": 10_000, "layers": 3, "size": 188, "edge_size": 96}
TIMES = {"mascdev": 2, "ewt": 2, "craft": 2}


def main(data: Path, store: Path, output: Path, train_only: bool = False) -> None:
    """--train-only needs the store alone, and stops once the weights are in it."""
    origin = None if train_only else Origin.of(__file__, output, data, TEACHING.reads)
    TEACHING.teach(course := TEACHING.course(data, store, is_prepared=train_only))
    vocabulary = partial(whole_words, Encoder.load(default_encoder("en")), WORDS)
    model = Pupil(course=course, settings=SETTINGS, sizes=SIZES, times=TIMES).small(vocabulary)
    if origin:
        line = calibration(model, course.held_out(*CALIBRATING))
        ship(model.redesigned(calibration=line, made_from=MADE_FROM), output, origin)


if __name__ == "__main__":
    run_script(main)
