"""Make the small English model without labels. The shipped English scorer teaches it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from projects.data.english.penn_trees import CRAFT, GUM, MASC, MASC_DEV
from projects.data.english.raw_text import EVERYDAY, WRITTEN, everyday_text, written_text
from projects.recipes.common.muon import Muon
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.models.learned import Learned
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.distilling import Teacher, can_teach
from spacy_headsup.training.examples import Inventory, Lesson
from spacy_headsup.training.losses import student_loss
from spacy_headsup.training.spans import agreement, span_settings, train_spans
from spacy_headsup.training.students import new_student
from spacy_headsup.trees import Sentence

# It is the only science in the text, so all of it is read.
WHOLE_CRAFT = replace(CRAFT, thirds=3)
# How often an epoch reads the words of each treebank. Their trees are not read.
TIMES = {MASC_DEV: 3, MASC: 3, GUM: 1, WHOLE_CRAFT: 2}
SETTINGS = replace(
    span_settings(7, 256, 1e-2, 0), batch_tokens=2000, betas=(0.9, 0.98), weight_decay=0.02
)
# One paragraph of the written text in so many is read.
WRITTEN_STEP = 4
WEB = "ud/en_ewt-ud-dev.conllu"
READS = *WRITTEN, EVERYDAY, WEB, *(source.files for source in TIMES)
TEXT = (
    "everyday text, US addresses, OneStopEnglish, Wikipedia, "
    "and the words of GUM, EWT dev, MASC and CRAFT train"
)


def taught(teacher: Teacher, sentences: Iterable[Sentence]) -> list[Lesson]:
    return teacher.lessons(list(filter(can_teach, sentences)), progress="Teaching")


def main(data: Path, store: Path, output: Path) -> None:
    origin = Origin.of(__file__, output, data, READS, ["en/roberta-base.safetensors"])
    encoder = Encoder.load(default_encoder("en"), int8=True)
    teacher = Teacher(Parser([Refined], "en", Learned(), lambda _: encoder), store)
    web = (gold.sentence for gold in read_conllu(data / WEB))
    raw = *written_text(data, step=WRITTEN_STEP), *everyday_text(data), *web
    lessons, held_out = taught(teacher, raw), []
    for source, times in TIMES.items():
        kept, others = (
            taught(teacher, (source.gold(tree).sentence for tree in trees))
            for trees in source.trees(data)
        )
        lessons += times * kept
        held_out += others if source is not WHOLE_CRAFT else []
    student = new_student(lessons, Inventory.of(lessons), encoder, seed=0, progress=True)
    options = {"held_out": held_out, "checkpoints": store, "progress": "Small model"}
    train_spans(
        student, lessons, student_loss, SETTINGS, optimizer=Muon(student, SETTINGS), **options
    )
    print(agreement(student.stored(), held_out))
    ship(student.stored().redesigned(made_from={"text": TEXT}), output, origin)


if __name__ == "__main__":
    run_script(main)
