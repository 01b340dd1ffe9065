"""Training the two kinds of labelled model that ship, on a course's gold and taught trees."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from projects.recipes.common.course import Course, Kind, Reader, Table, inventory, times_of
from projects.recipes.common.muon import Muon
from projects.recipes.common.reading import BatchReader, best_device, spelt
from projects.recipes.common.reducing_student import ReducingStudent, Vocabulary
from projects.recipes.common.shards import read_examples
from projects.recipes.common.teacher import TEACHER_SETTINGS
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.io.writing import write_file
from spacy_headsup.models.networks import (
    NO_PHRASE,
    LabellerDesign,
    LabellerModel,
    SmallDesign,
    SmallModel,
)
from spacy_headsup.parsing.network import Network
from spacy_headsup.parsing.refined.labeller import Labeller
from spacy_headsup.parsing.small.words import Lexicon
from spacy_headsup.training.loop import train
from spacy_headsup.training.losses import labeller_error, student_error
from spacy_headsup.training.plan import TrainingSettings
from spacy_headsup.training.ragged import Ragged
from spacy_headsup.training.student import token_numbers
from spacy_headsup.trees import Sentence

LABELLER_SETTINGS = replace(
    TEACHER_SETTINGS, batch_size=1024, batch_tokens=12_000, learning_rate=2.5e-3
)
SMALL_SETTINGS = replace(LABELLER_SETTINGS, learning_rate=6e-3, weight_decay=0.03)
LABELLER_SIZES = {"context_layers": 3, "context_size": 512, "span_size": 224}
# There are so many trees that the labeller needs less dropout than `learn` gives it.
_DROPOUT = 0.12


@dataclass(frozen=True, kw_only=True)
class Pupil:
    """Its weights are kept in the course's folder, so they may be trained on another machine."""

    course: Course
    settings: TrainingSettings
    # Fields of its design.
    sizes: Mapping[str, Any]
    # How often an epoch reads a source of gold trees. See `times_of`. Taught ones are read once.
    times: Mapping[str, int]
    read: Reader = read_examples

    @property
    def shards(self) -> Sequence[Path]:
        return self.course.shards(Kind.gold, Kind.taught)

    def labeller(self, encoder: Encoder) -> LabellerModel:
        return LabellerModel.load(self._kept("labeller", partial(self._labeller, encoder)))

    def small(self, vocabulary: Callable[[Sequence[Path]], Vocabulary]) -> SmallModel:
        return SmallModel.load(self._kept("small", partial(self._small, vocabulary)))

    def _kept(self, name: str, make: Callable[[Path], Network]) -> Path:
        file = self.course.place_for(name, self.shards, self.settings, self.sizes, self.times)
        if not file.exists():
            write_file(file, make(file.with_suffix("")).stored().to_bytes())
        return file

    def _labeller(self, encoder: Encoder, checkpoints: Path) -> Labeller:
        found = inventory(self.shards, self.read)
        found = found._replace(chains=[NO_PHRASE, *found.chains])
        design = LabellerDesign(encoder.identity, **found._asdict(), **self.sizes)
        table = Table.of(self.shards, design, partial(spelt, encoder.tokenizer), self.read)
        reader = BatchReader(encoder, design.layers).to(best_device())
        labeller = Labeller.new(design)
        for layer in labeller.context:
            layer.dropout = _DROPOUT

        def loss(batch: Table) -> Tensor:
            with torch.no_grad():
                states = reader(*batch.inputs, batch.answers.tokens.sizes)
            return labeller_error(labeller, states, batch.answers)

        self._train(labeller, table, loss, checkpoints)
        return labeller

    def _small(self, vocabulary: Callable[..., Vocabulary], checkpoints: Path) -> ReducingStudent:
        words, embeddings = vocabulary(self.shards)
        found = inventory(self.shards, self.read)
        design = SmallDesign(words, **found._asdict(), **self.sizes)
        design = replace(design, common=min(design.common, len(words)))
        table = Table.of(self.shards, design, partial(_numbers, Lexicon(design)), self.read)
        student = ReducingStudent.new(design)
        student.start_from(embeddings())

        def loss(batch: Table) -> Tensor:
            return student_error(student, batch.inputs[0], batch.answers)

        self._train(student, table, loss, checkpoints)
        return student

    def _train(
        self, network: Network, table: Table, loss: Callable[[Table], Tensor], checkpoints: Path
    ) -> None:
        pairs = zip(self.shards, times_of(self.shards, self.times), strict=True)
        times = [1 if shard.parent.name == Kind.taught else often for shard, often in pairs]
        train(
            network.to(best_device()),
            *table.epoch(times),
            lambda rows: loss(table.take(rows)),
            self.settings,
            optimizer=Muon(network, self.settings),
            checkpoint_dir=checkpoints,
            checkpoint_seconds=600,
        )


def _numbers(lexicon: Lexicon, sentences: Sequence[Sentence]) -> list[Ragged]:
    return [token_numbers(lexicon, sentences)]
