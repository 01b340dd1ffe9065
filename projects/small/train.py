"""Make the small models that ship in the package."""

import random
from pathlib import Path

from projects.small.texts import informal_text, raw_text, taught, treebank_lessons
from projects.steps import run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.io.writing import write_file
from spacy_headsup.models.shipped import ship
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.examples import Inventory, Lesson
from spacy_headsup.training.losses import student_loss
from spacy_headsup.training.spans import agreement, calibrate, train_spans
from spacy_headsup.training.students import new_student, student_settings

RAW_SENTENCES, HELD_OUT, RATE = 100_000, 1000, 4e-3
# Without labels, and with them.
EPOCHS = {False: 8, True: 6}
INFORMAL_EPOCHS, INFORMAL_RATE, REPEATED = 4, 1.5e-3, 40_000
RAW_TEXT = "US addresses, OneStopEnglish and Wikipedia"


def main(data: Path, store: Path, output: Path, labels: bool = False) -> None:
    teacher = Encoder.load(default_encoder("en"), int8=True)
    raw = taught(teacher, raw_text(data)[:RAW_SENTENCES], store, [False, True])[labels]
    kept, masc = treebank_lessons(Encoder.load(default_encoder("en")), data, store, labels)
    lessons, held_out = [*raw[HELD_OUT:], *kept], raw[:HELD_OUT]
    student = new_student(lessons, Inventory.of(lessons), teacher, seed=0, progress=True)

    def train(lessons: list[Lesson], epochs: int, rate: float) -> None:
        settings = student_settings(len(lessons), epochs, rate, seed=0)
        options = {"held_out": held_out, "checkpoints": store, "progress": "Small model"}
        train_spans(student, lessons, student_loss, settings, **options)
        print(agreement(student.stored(), held_out))

    train(lessons, EPOCHS[labels], RATE)
    if labels:
        calibrate(student, masc)
    else:  # It has had no gold trees of speech, and is furthest behind its teacher there.
        text = informal_text(teacher, data, store, raw[HELD_OUT:])
        informal = taught(teacher, text, store, [False])[False]
        repeated = random.Random(0).sample(lessons, REPEATED)
        train([*informal, *repeated], INFORMAL_EPOCHS, INFORMAL_RATE)
        words = sorted(filter(str.isalpha, student.design.words))
        write_file(output.parent.parent / "en" / "words.txt", "".join(f"{own}\n" for own in words))
    tuning = "the trees of" if labels else "the words of the English Web Treebank's dev file,"
    made_from = {
        "script": "projects/small/train.py",
        "teacher": "refined with labels" if labels else "refined",
        "text": f"{RAW_TEXT}; {tuning} MASC dev, CRAFT train and GUM",
    }
    ship(student.stored().redesigned(made_from=made_from), output)


if __name__ == "__main__":
    run_script(main)
