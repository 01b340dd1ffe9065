"""Training a labelled model further from an earlier one, which a processor can do."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, takewhile
from pathlib import Path
from random import Random
from typing import Any

from torch import Tensor

from projects.recipes.common.course import Course, Kind, Reader, source_of
from projects.recipes.common.muon import Muon
from projects.recipes.common.shards import read_examples, read_sentences
from projects.shipping import ROOT
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.errors import ConfigError
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import LabellerModel, SmallModel
from spacy_headsup.parsing.network import Network
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.labeller import Labeller
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.training.distilling import Teacher
from spacy_headsup.training.examples import Example, Inventory, encoded_examples
from spacy_headsup.training.labellers import copy_known
from spacy_headsup.training.losses import labeller_loss, student_loss
from spacy_headsup.training.plan import TrainingSettings
from spacy_headsup.training.spans import span_settings, train_spans
from spacy_headsup.training.student import Student
from spacy_headsup.trees import Tree

RELEASE = "4b31a97"
LABELLER = replace(span_settings(3, 256, 2e-3, 0), batch_tokens=1500, schedule="warmed")
SMALL = replace(LABELLER, epochs=4, learning_rate=5e-3, batch_size=512, batch_tokens=5000)
# The small model reads this many times as much of a treebank as the labeller, which is slower.
_MORE_FOR_SMALL = 2
# The labels are collected from one example in so many.
_SAMPLED = 7


def released(name: str) -> bytes:
    command = ["git", "show", f"{RELEASE}:spacy_headsup/data/{name}"]
    shown = subprocess.run(command, cwd=ROOT, capture_output=True)
    if shown.returncode:
        raise ConfigError(f"This starts from a model of the commit {RELEASE}. Use a full clone.")
    return shown.stdout


def sampled(rows: Sequence[Any], tokens: int) -> list[Any]:
    shuffled = Random(0).sample(list(rows), len(rows))
    totals = zip(accumulate(map(len, shuffled)), shuffled, strict=True)
    return [row for _, row in takewhile(lambda pair: pair[0] <= tokens, totals)]


@dataclass(frozen=True, kw_only=True)
class Continuing:
    language: str
    # For a shard of trees: the most tokens that the labeller reads of its source, and how often.
    share: Callable[[Path], tuple[int, int]]
    # For a source of text: how many tokens of it the labeller parses for the small model.
    text: Callable[[str], int]
    # It says which of the labeller's trees for that text the small model learns.
    is_fit: Callable[[Tree], bool] = lambda _: True
    read: Reader = read_examples
    has_roles_of_arcs: bool = False

    def labeller(self, course: Course, store: Path, encoder: Encoder, name: str) -> LabellerModel:
        start, examples = Labeller.of(LabellerModel.load(name, released(name))), []
        for trees, times in self._trees(course, 1):
            gold = [example.gold for example in trees]
            encoded = encoded_examples(encoder, gold, start.design.layers, store, progress=True)
            examples += times * [replace(e, has_phrases=trees[0].has_phrases) for e in encoded]
        return self._trained(start, examples, labeller_loss, LABELLER, store)

    def small(self, course: Course, store: Path, encoder: Encoder, name: str) -> SmallModel:
        """The shipped labeller parses its text."""
        parser = Parser([Refined], self.language, Learned(), lambda _: encoder, labels=True)
        teacher, examples = Teacher(parser, store), []
        for source, shards in _by_source(course.shards(Kind.text)).items():
            if tokens := self.text(source):
                text = sampled([s for shard in shards for s in read_sentences(shard)], tokens)
                parsed = (lesson.read() for lesson in teacher.lessons(text, progress="Parsing"))
                examples += [example for example in parsed if self.is_fit(example.gold.tree)]
        for trees, times in self._trees(course, _MORE_FOR_SMALL):
            examples += times * trees
        start = Student.of(SmallModel.load(name, released(name)))
        return self._trained(start, examples, student_loss, SMALL, store)

    def _trees(self, course: Course, scale: int) -> list[tuple[list[Example], int]]:
        samples = []
        for shards in _by_source(course.shards(Kind.gold, Kind.marked)).values():
            tokens, times = self.share(shards[0])
            every = [example for shard in shards for example in self.read(shard)]
            samples.append((sampled(every, scale * tokens), times))
        return samples

    def _trained(
        self,
        start: Network,
        examples: Sequence[Example],
        loss: Callable[[Any, Sequence[Example]], Tensor],
        settings: TrainingSettings,
        store: Path,
    ) -> Any:
        found, old = Inventory.of(examples[::_SAMPLED]), start.design
        design = replace(
            old,
            chains=sorted({*old.chains, *found.chains}),
            roles=() if self.has_roles_of_arcs else old.roles,
            has_heads=False,
            relations=sorted({*old.relations, *found.relations}),
            has_roles_of_arcs=self.has_roles_of_arcs,
        )
        copy_known(start, network := type(start).new(design))
        options = {"optimizer": Muon(network, settings), "checkpoints": store}
        train_spans(network, examples, loss, settings, progress="Training", **options)
        return network.stored()


def _by_source(shards: Sequence[Path]) -> Mapping[str, list[Path]]:
    sources = dict.fromkeys(map(source_of, shards))
    return {source: [s for s in shards if source_of(s) == source] for source in sources}
