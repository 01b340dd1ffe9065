"""Make the multilingual labeller that ships in the package, from Universal Dependencies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from torch import Tensor

from projects.data.world.treebanks import TUNING_FILES, TuningFile, tuning_files
from projects.recipes.common.marks import marked_loss
from projects.recipes.common.muon import Muon
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.networks import LabellerDesign
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.parsing.refined.labeller import Labeller
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import Example, encoded_examples
from spacy_headsup.training.labellers import started, with_labels_of
from spacy_headsup.training.plan import TrainingSettings
from spacy_headsup.training.spans import span_settings, train_spans

LAYERS, EPOCHS, LAST_EPOCHS = (3, 6, 8), 4, 2
SETTINGS = replace(span_settings(EPOCHS, 256, 4e-3, 0), batch_tokens=1500, weight_decay=0.1)
LAST_SETTINGS = replace(SETTINGS, epochs=LAST_EPOCHS, learning_rate=2.5e-3, seed=1)
# The most tokens that are read of a file, in a language of `ud` and in another.
MAIN_TOKENS, OTHER_TOKENS = 30_000, 12_000
# The last epochs read more of the hard languages that have more.
MORE_TOKENS = dict.fromkeys(["ga", "ja", "ko"], 70_000)


@dataclass
class Course:
    examples: list[Example] = field(default_factory=list)
    held_out: list[Example] = field(default_factory=list)
    # The places of the trees whose treebank's habits are learnt apart.
    marked: set[str] = field(default_factory=set)

    @classmethod
    def of(
        cls, files: Sequence[TuningFile], encoder: Encoder, store: Path, *, is_last: bool
    ) -> "Course":
        """Treebanks of one language disagree. The last epochs settle on the one in `ud`."""
        course, main = cls(), {file.language for file in files if file.is_main}
        for file in files:
            tokens = MAIN_TOKENS if file.language in main else OTHER_TOKENS
            if is_last and file.language in main and not file.is_main:
                tokens = MORE_TOKENS.get(file.language, tokens)
                course.marked |= {tree.place for tree in file.trees}
            examples = encoded_examples(encoder, file.lessons(tokens), LAYERS, store, True)
            course.examples += (2 + is_last if file.is_main else 1) * examples
            course.held_out += encoded_examples(encoder, file.held_out(), LAYERS, store, True)
        return course

    def new_labeller(self, encoder: Encoder) -> Labeller:
        design = with_labels_of(LabellerDesign(encoder.identity, LAYERS, []), self.examples)
        return started(design, None, seed=0)

    def loss(self, labeller: Labeller, batch: Sequence[Example]) -> Tensor:
        return marked_loss(
            labeller, batch, [example.gold.place in self.marked for example in batch]
        )

    def train(self, labeller: Labeller, settings: TrainingSettings, store: Path) -> None:
        options = {"held_out": self.held_out[::3], "checkpoints": store, "progress": "Labels"}
        optimizer = Muon(labeller, settings)
        train_spans(labeller, self.examples, self.loss, settings, optimizer=optimizer, **options)


def made_from(without: Collection[str]) -> dict[str, str]:
    trees = "Phrases made from the tuning files of Universal Dependencies"
    trees += f", without {', '.join(without)}" if without else ""
    return {"trees": trees}


def main(data: Path, store: Path, output: Path, without: str = "", quick: bool = False) -> None:
    """--without leaves languages out, as in id,ka,kk. --quick trains for one epoch."""
    origin = Origin.of(__file__, output, data, TUNING_FILES)
    encoder, left_out = Encoder.load(default_encoder(ANY_LANGUAGE), int8=True), without.split(",")
    files = [file for file in tuning_files(data) if file.language not in left_out]
    course = Course.of(files, encoder, store, is_last=False)
    labeller = course.new_labeller(encoder)
    course.train(labeller, replace(SETTINGS, epochs=1) if quick else SETTINGS, store)
    if not quick:
        Course.of(files, encoder, store, is_last=True).train(labeller, LAST_SETTINGS, store)
    model = labeller.stored().redesigned(made_from=made_from(left_out if without else ()))
    ship(model, output, origin)


if __name__ == "__main__":
    run_script(main)
