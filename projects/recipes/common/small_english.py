"""The training of the two small English models, with labels and without."""

from dataclasses import replace
from pathlib import Path

from projects.data.english.penn_trees import CRAFT, GUM, MASC, MASC_DEV
from projects.recipes.common.muon import Muon
from projects.recipes.common.small_lessons import RAW, WEB, Lessons
from spacy_headsup.models.networks import SmallModel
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
READS = *RAW, WEB, *(source.files for source in TIMES)


def trained(data: Path, store: Path, *, labels: bool) -> SmallModel:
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
    text = f"{RAW_TEXT}; the {'trees' if labels else 'words'} of MASC and CRAFT train"
    return student.stored().redesigned(made_from={"text": text})
