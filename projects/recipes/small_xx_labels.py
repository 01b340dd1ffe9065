"""Make the multilingual small model that ships in the package."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from projects.recipes.common.course import Kind, source_of
from projects.recipes.common.pupils import SMALL_SETTINGS, Pupil
from projects.recipes.common.reducing_student import wordpieces
from projects.recipes.teacher_xx import MADE_FROM, TEACHING, with_phrases
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.spans import agreement, calibration

SETTINGS = replace(SMALL_SETTINGS, epochs=14)
SIZES = {"common": 30_000, "layers": 3, "size": 252, "edge_size": 128}
SIZES |= {"has_pieces": True, "has_roles_of_arcs": True}
TIMES = {"main": 3}
GOOD_ENOUGH = 62.0


def main(data: Path, store: Path, output: Path, train_only: bool = False) -> None:
    """--train-only needs the store alone, and stops once the weights are in it."""
    origin = None if train_only else Origin.of(__file__, output, data, TEACHING.reads)
    TEACHING.teach(course := TEACHING.course(data, store, is_prepared=train_only))
    pupil = Pupil(course=course, settings=SETTINGS, sizes=SIZES, times=TIMES, read=with_phrases)
    model = pupil.small(partial(wordpieces, Encoder.load(default_encoder(ANY_LANGUAGE))))
    if origin:
        held_out = {source_of(s): with_phrases(s) for s in course.shards(Kind.held_out)}
        line = calibration(model, [e for examples in held_out.values() for e in examples])
        scores = {name: agreement(model, e)["labelled_f1"] for name, e in held_out.items()}
        print({name: round(score, 1) for name, score in scores.items()})
        served = sorted(name for name, score in scores.items() if score >= GOOD_ENOUGH)
        model = model.redesigned(calibration=line, languages=served, made_from=MADE_FROM)
        ship(model, output, origin)


if __name__ == "__main__":
    run_script(main)
