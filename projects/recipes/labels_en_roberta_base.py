"""Make the English labeller that ships in the package."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor

from projects.data.english.lessons import english_trees, fronted_questions
from projects.data.english.penn_trees import CRAFT, GUM, MASC, MASC_DEV
from projects.recipes.common.marks import MARK, marked_loss
from projects.recipes.common.muon import Muon
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.networks import LABELLER_LAYERS, LabellerDesign
from spacy_headsup.parsing.refined.labeller import Labeller
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import Example, encoded_examples
from spacy_headsup.training.labellers import started, with_labels_of
from spacy_headsup.training.plan import TrainingSettings
from spacy_headsup.training.spans import calibrate, span_settings, train_spans

# How often an epoch reads each source.
TIMES = {MASC_DEV: 4, MASC: 2, GUM: 1, CRAFT: 1}
SETTINGS = replace(span_settings(3, 256, 2.5e-3, 0), batch_tokens=1500, weight_decay=0.1)
# It ends on questions behind a fronted phrase, among this many other examples.
FINISH, FINISH_EXAMPLES = replace(SETTINGS, epochs=1, learning_rate=3e-4), 8000
# GUM's trees are a parser's, so they are marked. Some of its habits are the Penn Treebank's, so the
# labeller keeps this share of the mark. It was chosen on MCTB's dev files and the held-out trees.
KEPT_MARK = 0.5
MADE_FROM = {
    "trees": "MASC, CRAFT train, and GUM's trees, which are another parser's output",
}


def examples_in(data: Path, store: Path, encoder: Encoder) -> tuple[list[Example], list[Example]]:
    """Return an epoch's examples, and those that are held out."""
    examples, held_out = [], []
    for source, times in TIMES.items():
        kept, copies, others = (
            encoded_examples(encoder, trees, LABELLER_LAYERS, store, progress=True)
            for trees in english_trees(data, source)
        )
        examples += times * [*kept, *copies]
        held_out += others
    return examples, held_out


def loss(labeller: Labeller, batch: Sequence[Example]) -> Tensor:
    return marked_loss(labeller, batch, [example.gold.place == GUM.files for example in batch])


def train(
    labeller: Labeller, examples: Sequence[Example], settings: TrainingSettings, **options: Any
) -> None:
    optimizer = Muon(labeller, settings)
    train_spans(
        labeller, examples, loss, settings, optimizer=optimizer, progress="Labels", **options
    )


def main(data: Path, store: Path, output: Path) -> None:
    origin = Origin.of(__file__, output, data, [source.files for source in TIMES])
    encoder = Encoder.load(default_encoder("en"), int8=True)
    examples, held_out = examples_in(data, store, encoder)
    design = LabellerDesign(encoder.identity, LABELLER_LAYERS, [], made_from=MADE_FROM)
    labeller = started(with_labels_of(design, examples), None, seed=0)
    train(labeller, examples, SETTINGS, held_out=held_out, checkpoints=store)
    questions = encoded_examples(encoder, fronted_questions(data), LABELLER_LAYERS, store, True)
    others = random.Random(0).sample(examples, FINISH_EXAMPLES)
    train(labeller, [*questions, *others], FINISH, checkpoints=store)
    labeller.projection.bias.data += KEPT_MARK * MARK
    # CRAFT is all of one kind, so it would make the labeller too sure.
    calibrate(labeller, [example for example in held_out if example.gold.place != CRAFT.files])
    ship(labeller.stored(), output, origin)


if __name__ == "__main__":
    run_script(main)
