"""Make the multilingual small model that ships in the package. The shipped labeller teaches it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from projects.data.world.raw_text import raw_lines, text_to_teach
from projects.data.world.treebanks import TUNING_FILES, TuningFile, tuning_files
from projects.recipes.common.muon import Muon
from projects.recipes.common.reducing_student import ReducingStudent, finished, vocabulary
from projects.recipes.common.small_lessons import as_lessons
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import SmallDesign, SmallModel
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.distilling import Teacher
from spacy_headsup.training.examples import Inventory, Lesson
from spacy_headsup.training.losses import student_loss
from spacy_headsup.training.spans import agreement, span_settings, train_spans

EPOCHS, COMMON_PIECES = 4, 16_000
SETTINGS = replace(
    span_settings(EPOCHS, 256, 8e-3, 0), batch_tokens=2500, betas=(0.9, 0.98), weight_decay=0.03
)
# It serves a language if it has this labelled F1 on that language's held-out trees. The bar was 60,
# until the test files showed that this let Yoruba in.
GOOD_ENOUGH = 62.0
# The most tokens that are read of a file of trees.
_TOKENS = 45_000
MADE_FROM = {
    "text": "raw_world; the tuning files of Universal Dependencies, as phrases",
}


@dataclass
class Course:
    lessons: list[Lesson]
    held_out: Mapping[str, list[Lesson]]

    @classmethod
    def of(cls, files: Sequence[TuningFile], taught: Sequence[Lesson]) -> "Course":
        """An epoch has the trees of `ud` twice."""
        lessons, held_out = list(taught), defaultdict(list)
        for file in files:
            lessons += (1 + file.is_main) * as_lessons(file.lessons(_TOKENS))
            held_out[file.language] += as_lessons(file.held_out())
        return cls(lessons, held_out)

    def student(self, data: Path, encoder: Encoder) -> ReducingStudent:
        texts = (lesson.read().sentence.text for lesson in self.lessons)
        rest = (line for language in self.held_out for line in raw_lines(data, language))
        found = Inventory.of(self.lessons[::4])._asdict()
        design = SmallDesign(vocabulary(encoder, texts, rest), COMMON_PIECES, **found)
        student = ReducingStudent.new(
            replace(design, layers=3, size=256, edge_size=128, has_pieces=True)
        )
        student.start_from(encoder)
        return student

    def train(self, student: ReducingStudent, epochs: int, store: Path) -> SmallModel:
        settings = replace(SETTINGS, epochs=epochs)
        every = [lesson for lessons in self.held_out.values() for lesson in lessons]
        options = {"held_out": every, "checkpoints": store, "progress": "Small model"}
        optimizer = Muon(student, settings)
        train_spans(student, self.lessons, student_loss, settings, optimizer=optimizer, **options)
        model = student.stored()
        scores = {
            name: agreement(model, lessons)["labelled_f1"]
            for name, lessons in self.held_out.items()
        }
        print({name: round(f1, 1) for name, f1 in scores.items()})
        return finished(
            model, sorted(n for n, f1 in scores.items() if f1 >= GOOD_ENOUGH), MADE_FROM
        )


def taught_text(data: Path, files: Sequence[TuningFile], teacher: Teacher) -> list[Lesson]:
    main, tokens = {file.language for file in files if file.is_main}, Counter[str]()
    for file in files:
        tokens[file.language] += sum(len(tree.sentence) for tree in file.trees)
    texts = (text_to_teach(data, name, count, name in main) for name, count in tokens.items())
    return [lesson for text in texts for lesson in teacher.lessons(text)]


def main(data: Path, store: Path, output: Path, epochs: int = EPOCHS) -> None:
    reads = *TUNING_FILES, "raw_world/*.txt.gz"
    origin = Origin.of(__file__, output, data, reads, ["labels/xx-xlm-roberta-base.safetensors"])
    encoder, files = Encoder.load(default_encoder(ANY_LANGUAGE), int8=True), tuning_files(data)
    parser = Parser([Refined], ANY_LANGUAGE, Learned(), lambda _: encoder, labels=True)
    course = Course.of(files, taught_text(data, files, Teacher(parser, store)))
    ship(course.train(course.student(data, encoder), epochs, store), output, origin)


if __name__ == "__main__":
    run_script(main)
