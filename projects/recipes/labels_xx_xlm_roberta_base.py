"""Make the multilingual labeller that ships in the package, from Universal Dependencies."""

from dataclasses import replace
from pathlib import Path

from projects.recipes.common.course import Kind
from projects.recipes.common.pupils import LABELLER_SETTINGS, LABELLER_SIZES, Pupil
from projects.recipes.teacher_xx import MADE_FROM, TEACHING, with_phrases
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import encoded_examples
from spacy_headsup.training.spans import calibration

LAYERS, SETTINGS = (3, 6, 8), replace(LABELLER_SETTINGS, epochs=5, batch_tokens=16_000)
SIZES = LABELLER_SIZES | {"layers": LAYERS, "has_roles_of_arcs": True}
TIMES = {"main": 3}
# It is calibrated on one in so many of the held-out trees.
_CALIBRATING = 3


def main(data: Path, store: Path, output: Path, train_only: bool = False) -> None:
    """--train-only needs the store alone, and stops once the weights are in it."""
    origin = None if train_only else Origin.of(__file__, output, data, TEACHING.reads)
    TEACHING.teach(course := TEACHING.course(data, store, is_prepared=train_only))
    encoder = Encoder.load(default_encoder(ANY_LANGUAGE))
    pupil = Pupil(course=course, settings=SETTINGS, sizes=SIZES, times=TIMES, read=with_phrases)
    model = pupil.labeller(encoder)
    if origin:
        shards = course.shards(Kind.held_out)
        trees = [example.gold for shard in shards for example in with_phrases(shard, _CALIBRATING)]
        line = calibration(model, encoded_examples(encoder, trees, LAYERS, store, progress=True))
        ship(model.redesigned(calibration=line, made_from=MADE_FROM), output, origin)


if __name__ == "__main__":
    run_script(main)
