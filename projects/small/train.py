"""Make the small models that ship in the package."""

from dataclasses import replace
from pathlib import Path

from projects.labels.penn_trees import CRAFT, GUM, MASC, MASC_DEV
from projects.muon import Muon
from projects.shipping import Origin, ship
from projects.small.texts import RAW, WEB, Lessons
from projects.steps import run_script
from spacy_headsup.io.writing import write_file
from spacy_headsup.training.examples import Inventory
from spacy_headsup.training.losses import student_loss
from spacy_headsup.training.spans import agreement, span_settings, train_spans
from spacy_headsup.training.students import new_student

# How often an epoch reads each source.
TIMES = {MASC_DEV: 3, MASC: 2, GUM: 1, CRAFT: 1}
# Without labels, and with them.
EPOCHS = {False: 5, True: 4}
SETTINGS = replace(
    span_settings(1, 256, 1e-2, 0), batch_tokens=2000, betas=(0.9, 0.98), weight_decay=0.02
)
RAW_TEXT = "US addresses, OneStopEnglish, Wikipedia, and the words of GUM and of EWT dev"


def main(data: Path, store: Path, output: Path, labels: bool = False) -> None:
    reads = *RAW, WEB, *(source.files for source in TIMES)
    teacher = "labels/en-roberta-base.safetensors" if labels else "en/roberta-base.safetensors"
    origin = Origin.of(__file__, output, data, reads, [teacher])
    made = Lessons(data, store, labels)
    lessons, held_out = made.of_raw_text(), []
    for source, times in TIMES.items():
        kept, others = made.of_treebank(source)
        lessons += times * kept
        # CRAFT is all of one kind, so it would make the model too sure.
        held_out += others if source is not CRAFT else []
    student = new_student(lessons, Inventory.of(lessons), made.encoder, seed=0, progress=True)
    settings = replace(SETTINGS, epochs=EPOCHS[labels])
    options = {"held_out": held_out, "checkpoints": store, "progress": "Small model"}
    train_spans(
        student, lessons, student_loss, settings, optimizer=Muon(student, settings), **options
    )
    print(agreement(student.stored(), held_out))
    if not labels:
        words = sorted(filter(str.isalpha, student.design.words))
        write_file(output.parent.parent / "en" / "words.txt", "".join(f"{own}\n" for own in words))
    made_from = {
        "text": f"{RAW_TEXT}; the {'trees' if labels else 'words'} of MASC and CRAFT train",
    }
    ship(student.stored().redesigned(made_from=made_from), output, origin)


if __name__ == "__main__":
    run_script(main)
