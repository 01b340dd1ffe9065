"""Make the English labeller that ships in the package."""

from dataclasses import replace
from pathlib import Path

from projects.recipes.common.pupils import LABELLER_SETTINGS, LABELLER_SIZES, Pupil
from projects.recipes.teacher_en import CALIBRATING, MADE_FROM, TEACHING
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.networks import LABELLER_LAYERS
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import encoded_examples
from spacy_headsup.training.spans import calibration

SETTINGS = replace(LABELLER_SETTINGS, epochs=7)
SIZES = LABELLER_SIZES | {"layers": LABELLER_LAYERS}
TIMES = {"mascdev": 2, "ewt": 2, "craft": 2}


def main(data: Path, store: Path, output: Path, train_only: bool = False) -> None:
    """--train-only needs the store alone, and stops once the weights are in it."""
    origin = None if train_only else Origin.of(__file__, output, data, TEACHING.reads)
    TEACHING.teach(course := TEACHING.course(data, store, is_prepared=train_only))
    encoder = Encoder.load(default_encoder("en"))
    model = Pupil(course=course, settings=SETTINGS, sizes=SIZES, times=TIMES).labeller(encoder)
    if origin:
        trees = [example.gold for example in course.held_out(*CALIBRATING)]
        line = calibration(model, encoded_examples(encoder, trees, LABELLER_LAYERS, store, True))
        ship(model.redesigned(calibration=line, made_from=MADE_FROM), output, origin)


if __name__ == "__main__":
    run_script(main)
