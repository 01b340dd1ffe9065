"""Make the small models that ship in the package, and compare networks for them."""

import random
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import typer
from architectures import CONTEXTS
from texts import informal_text, raw_text, taught, treebank_lessons
from torch import nn

from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.io.outputs import write_output
from spacy_headsup.modelling.devices import seeded
from spacy_headsup.parsing import learned
from spacy_headsup.parsing.small.lessons import Lesson
from spacy_headsup.parsing.small.network import Student
from spacy_headsup.parsing.small.start import Survey, new_student, word_vectors
from spacy_headsup.parsing.small.training import calibrate, parsed, student_settings, train_student
from spacy_headsup.pipeline.settings import default_encoder
from spacy_headsup.runs.scripts import markdown_table, run_script

RAW_SENTENCES, HELD_OUT, RATE = 100_000, 1000, 4e-3
# Without labels, and with them.
EPOCHS = {False: 8, True: 6}
INFORMAL_EPOCHS, INFORMAL_RATE, REPEATED = 4, 1.5e-3, 40_000
COMPARED_SENTENCES, COMPARED_EPOCHS = 15_000, 4
RAW_TEXT = "US addresses, OneStopEnglish and Wikipedia"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cache
def teacher() -> Encoder:
    return Encoder.load(default_encoder("en"), int8=True)


def raw_lessons(data: Path, store: Path, labels: bool, size: int = RAW_SENTENCES) -> list[Lesson]:
    return taught(teacher(), raw_text(data)[:size], store, [False, True])[labels]


def started(lessons: list[Lesson]) -> Student:
    survey = Survey(lessons)
    design = survey.design()
    return new_student(design, word_vectors(teacher(), survey.spellings(design.words), "Words"), 0)


@app.command()
def ship(data: Path, store: Path, output: Path, labels: bool = False) -> None:
    raw = raw_lessons(data, store, labels)
    kept, masc = treebank_lessons(Encoder.load(default_encoder("en")), data, store, labels)
    student = started(lessons := [*raw[HELD_OUT:], *kept])
    settings = student_settings(len(lessons), EPOCHS[labels], RATE, seed=0)
    print(train_student(student, lessons, raw[:HELD_OUT], settings, store, progress=True))
    if labels:
        calibrate(student, masc)
    else:  # It has had no gold trees of speech, and is furthest behind its teacher there.
        text = informal_text(teacher(), data, store, raw[HELD_OUT:])
        informal = taught(teacher(), text, store, [False])[False]
        lessons = [*informal, *random.Random(0).sample(lessons, REPEATED)]
        settings = student_settings(len(lessons), INFORMAL_EPOCHS, INFORMAL_RATE, seed=0)
        print(train_student(student, lessons, raw[:HELD_OUT], settings, store, progress=True))
    tuning = "the trees of" if labels else "the words of the English Web Treebank's dev file,"
    made_from = {
        "script": "projects/small/train.py",
        "teacher": "refined with labels" if labels else "refined",
        "text": f"{RAW_TEXT}; {tuning} MASC dev, CRAFT train and GUM",
    }
    student.design = replace(student.design, made_from=made_from)
    learned.ship(student, output)


@app.command()
def compare(data: Path, store: Path, output: Path) -> None:
    """Train each kind of context briefly on the same lessons, without labels."""
    raw = raw_lessons(data, store, False, HELD_OUT + COMPARED_SENTENCES)
    held_out, lessons, rows = raw[:HELD_OUT], raw[HELD_OUT:], []
    start, sentences = started(lessons), [lesson.read()[0] for lesson in held_out]
    for name, (layer, depth, rate) in CONTEXTS.items():
        student = new_student(start.design, start.word_vectors[1:], 0)
        with seeded():
            student.context = nn.ModuleList(layer(start.design.size, at) for at in range(depth))
        settings = student_settings(len(lessons), COMPARED_EPOCHS, rate, seed=0)
        f1 = train_student(student, lessons, held_out, settings, progress=True)["sentence_f1"]
        began = time.process_time()
        parsed(student, sentences)
        speed = len(sentences) / (time.process_time() - began)
        weights = sum(own.numel() for own in student.context.parameters())
        rows.append([name, f"{weights:,}", f"{f1:.1f}", f"{speed:,.0f}"])
    header = "Context", "Weights", "F1 against the teacher", "Sentences a second"
    write_output(output, table := markdown_table(header, rows))
    print(table)


if __name__ == "__main__":
    run_script(app)
