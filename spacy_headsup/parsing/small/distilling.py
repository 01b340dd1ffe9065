"""`distil`: a parser parses some raw text, and a small model learns to do as it does."""

import hashlib
import math
import sys
import tempfile
import warnings
import zlib
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ...corpus.records import in_groups
from ...errors import HeadsupWarning, TooLittleTextError
from ...io.reading import list_files
from ...progress import progress_bar
from ...trees import Sentence
from ..options import FEWEST_SENTENCES, DistilOptions
from ..parser import Parser
from .lessons import SHARD_SENTENCES, Lesson, can_teach, shard_of_lessons
from .method import shipped_student
from .network import Student
from .start import Survey, new_student, word_vectors
from .training import student_settings, train_student

_MOST_HELD_OUT = 1000
# With fewer sentences, a model that starts from nothing is far behind its teacher.
_ENOUGH_FOR_NEW = 5000


def distil(teacher: Parser, text: Iterable[Sentence], options: DistilOptions) -> Student:
    """The student's `made_from` has its agreement with the teacher on held-out sentences."""
    teacher.parse([])  # A teacher that is not ready says so before the text is read.
    with tempfile.TemporaryDirectory(prefix="headsup-") as temporary:
        folder = options.checkpoints or Path(temporary)
        lessons, held_out = _lessons(teacher, text, folder / "lessons", options)
        student, is_new = _start(teacher, Survey(lessons), options)
        if is_new and len(lessons) < _ENOUGH_FOR_NEW:
            message = (
                f"A new small model needs {_ENOUGH_FOR_NEW:,} sentences or more, and the text has "
                f"{len(lessons) + len(held_out):,}. Its trees will be poor."
            )
            warnings.warn(message, HeadsupWarning, stacklevel=4)
        most, rate = (20, 4e-3) if is_new else (5, 1e-3)
        epochs = options.epochs or min(max(round(1800 / math.sqrt(len(lessons))), 3), most)
        settings = student_settings(len(lessons), epochs, rate, options.seed)
        agreement = train_student(
            student, lessons, held_out, settings, options.checkpoints, options.progress
        )
    made_from = {
        "start": student.design.made_from or None,
        "teacher": teacher.description,
        "sentences": len(lessons),
        "agreement": {**agreement, "sentences": len(held_out)},
    }
    student.design = replace(student.design, is_distilled=True, made_from=made_from)
    if options.progress:
        figures = ", ".join(f"{_NAMES[name]} {value:.1f}" for name, value in agreement.items())
        where = f"{len(held_out):,} held-out sentence(s)"
        print(f"Agreement with {teacher.description} on {where}: {figures}.", file=sys.stderr)
    return student


_NAMES = {"labelled_f1": "labelled F1", "tag_accuracy": "tags", "sentence_f1": "sentence F1"}


def _lessons(
    teacher: Parser, text: Iterable[Sentence], folder: Path, options: DistilOptions
) -> tuple[list[Lesson], list[Lesson]]:
    """Hold out a twentieth, by their checksums, so that no copy of those is trained on."""
    lessons: list[Lesson] = []
    held_out: dict[int, Lesson] = {}
    sentences, name = islice(filter(can_teach, text), options.max_sentences), _name_of(teacher)
    with progress_bar(description="Parsing", show=options.progress) as bar:
        for shard in in_groups(sentences, len, SHARD_SENTENCES, sys.maxsize):
            taught = shard_of_lessons(shard, teacher.parse, name, folder)
            for sentence, lesson in zip(shard, taught, strict=True):
                checksum = zlib.crc32(sentence.text.encode(errors="replace"))
                is_due = not held_out or (checksum % 20 == 0 and len(held_out) < _MOST_HELD_OUT)
                if checksum in held_out or (is_due and len(sentence.word_positions) > 1):
                    held_out[checksum] = lesson
                else:
                    lessons.append(lesson)
            bar.update(len(shard))
    if not held_out or len(lessons) < FEWEST_SENTENCES - 1:
        raise TooLittleTextError(
            "The text has too few distinct sentences of 2 to 100 words to distil on. "
            "Ten thousand or more work well."
        )
    return lessons, list(held_out.values())


def _name_of(teacher: Parser) -> str:
    """Tell the teacher from any other, whose stored trees must not be taken for its own."""
    is_rough = bool(teacher.method.reads and teacher.encoder.int8)
    settings = teacher.description, teacher.language, teacher.k, teacher.fingerprint, is_rough
    name = hashlib.sha256(repr(settings).encode())
    with tempfile.TemporaryDirectory(prefix="headsup-") as folder:
        teacher.parts.save(Path(folder))
        for file in list_files(folder):
            name.update(file.read_bytes())
    return name.hexdigest()


def _start(teacher: Parser, survey: Survey, options: DistilOptions) -> tuple[Student, bool]:
    """Return a copy of a model that has the lessons' labels or else a new one, and which it is."""
    design = survey.design()
    for known in (
        teacher.method.learned.get(Student),
        shipped_student(teacher.language, bool(design.chains)),
    ):
        if known is not None and known.can_learn(design):
            student = new_student(known.design, None, options.seed)
            student.load_state_dict(known.state_dict())
            return student, False
    vectors = None
    if teacher.method.reads:
        bar = "Word vectors" * options.progress
        vectors = word_vectors(teacher.encoder, survey.spellings(design.words), bar)
    return new_student(design, vectors, options.seed), True
