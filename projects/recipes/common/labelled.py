"""What the recipes of the four labelled models share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from projects.recipes.common.continuing import RELEASE, Continuing
from projects.recipes.common.course import Course
from projects.recipes.common.pupils import Pupil
from projects.recipes.common.reducing_student import Vocabulary
from projects.recipes.common.teacher import Teaching
from projects.shipping import Origin, ship
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import Example, encoded_examples
from spacy_headsup.training.plan import TrainingSettings
from spacy_headsup.training.spans import calibration

# A span is in a tree if it is likelier than this. Chosen on MCTB's dev files and MASC's.
LEAST_CHANCE = 0.4


@dataclass(frozen=True, kw_only=True)
class Family:
    """A language's labeller and small model, which learn from one course."""

    # The labeller's name in the package.
    labeller: str
    continuing: Continuing
    teaching: Teaching
    # How often an epoch from a new start reads a source of gold trees.
    times: Mapping[str, int]
    # The trees on which confidence is calibrated.
    held_out: Callable[[Course], list[Example]]
    made_from: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    script: str
    name: str
    family: Family
    # These three are for a new start. Only a small model has a vocabulary.
    settings: TrainingSettings
    sizes: Mapping[str, Any]
    vocabulary: Callable[[Encoder, Sequence[Path]], Vocabulary] | None = None
    # Given the model and the folder of data, it returns more fields of the design.
    finish: Callable[[Any, Path], dict[str, Any]] = field(default=lambda *_: {})

    def main(
        self, data: Path, store: Path, output: Path, afresh: bool = False, train_only: bool = False
    ) -> None:
        """By default it goes on from the released model. --afresh starts from nothing, and needs a
        GPU. --train-only needs the store alone, and stops once the weights are in it.
        """
        family, teaching, origin = self.family, self.family.teaching, None
        if not train_only:
            teachers = [family.labeller] if self.vocabulary and not afresh else []
            origin = Origin.of(self.script, output, data, teaching.reads, teachers)
        course = teaching.course(data, store, is_prepared=train_only)
        encoder = Encoder.load(default_encoder(teaching.name), int8=not afresh)
        if afresh:
            model, start = self._afresh(course, encoder), {"parsed_by": teaching.encoder}
        else:
            further = family.continuing.small if self.vocabulary else family.continuing.labeller
            model = further(course, store, encoder, self.name)
            start = {"start": f"This file at the commit {RELEASE}"}
        if origin is None:
            return
        model, held_out = model.redesigned(least_chance=LEAST_CHANCE), family.held_out(course)
        if not self.vocabulary:
            gold = [example.gold for example in held_out]
            held_out = encoded_examples(encoder, gold, model.design.layers, store, progress=True)
        line, made_from = calibration(model, held_out), {**family.made_from, **start}
        model = model.redesigned(calibration=line, made_from=made_from, **self.finish(model, data))
        ship(model, output, origin)

    def _afresh(self, course: Course, encoder: Encoder) -> Any:
        self.family.teaching.teach(course)
        pupil = Pupil(
            course=course,
            settings=self.settings,
            sizes=self.sizes,
            times=self.family.times,
            read=self.family.continuing.read,
        )
        if (vocabulary := self.vocabulary) is None:
            return pupil.labeller(encoder)
        return pupil.small(lambda shards: vocabulary(encoder, shards))
