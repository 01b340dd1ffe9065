"""`distil`: a parser parses some raw text, and a small model learns to do as it does."""

import math
import sys
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..corpus.records import in_groups
from ..encoders.pieces import MAX_WHOLE_WORDS
from ..errors import HeadsupWarning, TooLittleTextError
from ..models.networks import SmallModel
from ..models.shipped import shipped_small
from ..parsing.parser import Parser
from ..parsing.small.method import Small
from ..progress import progress_bar
from ..trees import Arcs, Node, Sentence, Tree
from .examples import Example, Inventory, Lesson
from .losses import student_loss
from .options import FEWEST_SENTENCES, DistilOptions
from .spans import agreement, train_spans
from .store import SHARD_SENTENCES, Row, Store, working_folder
from .student import Student
from .students import can_learn, cut_down, new_student, student_settings

_MOST_HELD_OUT = 1000
# A span that the teacher finds less likely than this is taught as no phrase.
_LEAST_TAUGHT = 0.01
# With fewer sentences, a model that starts from nothing is far behind its teacher.
_ENOUGH_FOR_NEW = 5000


@dataclass(frozen=True, slots=True)
class TaughtLesson:
    """Where a sentence and its teacher's tree are kept, so that memory stays flat."""

    row: Row
    tokens: int

    def __len__(self) -> int:
        return self.tokens

    def read(self) -> Example:
        row = self.row.read()
        tokens, spaces, nodes, tags, arcs = map(tuple, row["tree"])
        tree = Tree(
            tokens=tokens,
            nodes=tuple(Node(a, b, label, sure, (*roles,)) for a, b, label, sure, roles in nodes),
            tags=tags,
            arcs=Arcs(*map(tuple, arcs)) if arcs else None,
        )
        return replace(Example.taught(Sentence(tokens, spaces), tree), chances=row["chances"])


def can_teach(sentence: Sentence) -> bool:
    """A longer sentence's tree has joins that no method vouches for."""
    words = len(sentence.word_positions)
    return 0 < words <= MAX_WHOLE_WORDS and len(sentence) <= 2 * MAX_WHOLE_WORDS


class Teacher:
    """A parser whose trees are kept in a folder."""

    def __init__(self, parser: Parser, folder: Path) -> None:
        is_rough = bool(parser.method.reads and parser.encoder.int8)
        settings = parser.description, parser.language, parser.k, parser.fingerprint, is_rough
        self.parser, self._store = parser, Store(folder, "trees", *settings, parser.parts.digest)

    def lessons(self, sentences: Sequence[Sentence], progress: str = "") -> list[Lesson]:
        def make(new: Sequence[Sentence]) -> Iterator[tuple[int, dict[str, Any]]]:
            for at, (tree, tables) in enumerate(self.parser.analyse(new)):
                arcs = (tree.arcs.heads, tree.arcs.relations) if tree.arcs else ()
                parts = tree.tokens, new[at].spaces, tree.nodes, tree.tags, arcs
                chances = [
                    (table.leaves[start], table.leaves[end - 1] + 1, chance)
                    for table in tables
                    for (start, end), chance in table.rows().items()
                    if chance >= _LEAST_TAUGHT
                ]
                yield at, {"tree": parts, "chances": chances}

        pairs = zip(self._store.rows(sentences, make, progress), sentences, strict=True)
        return [TaughtLesson(row, len(sentence)) for [row], sentence in pairs]


def distil(
    teacher: Parser, text: Iterable[Sentence], options: DistilOptions
) -> tuple[SmallModel, dict[str, Any]]:
    """Return the model, and the settings that make a parser use it.

    Its `made_from` has its agreement with the teacher on held-out sentences.
    """
    teacher.parse([])  # A teacher that is not ready says so before the text is read.
    with working_folder(options.checkpoints) as folder:
        lessons, held_out = _lessons(Teacher(teacher, folder), text, options)
        student, is_new = _start(teacher, lessons, options)
        if is_new and len(lessons) < _ENOUGH_FOR_NEW:
            message = (
                f"A new small model needs {_ENOUGH_FOR_NEW:,} sentences or more, and the text has "
                f"{len(lessons) + len(held_out):,}. Its trees will be poor."
            )
            warnings.warn(message, HeadsupWarning, stacklevel=4)
        most, rate = (20, 4e-3) if is_new else (5, 1e-3)
        epochs = options.epochs or min(max(round(1800 / math.sqrt(len(lessons))), 3), most)
        settings = student_settings(len(lessons), epochs, rate, options.seed)
        train_spans(
            student,
            lessons,
            student_loss,
            settings,
            held_out=held_out,
            checkpoints=options.checkpoints,
            progress="Small model" * options.progress,
        )
        agreed = agreement(model := student.stored(), held_out)
    made_from = {
        "start": model.design.made_from or None,
        "teacher": teacher.description,
        "sentences": len(lessons),
        "agreement": {**agreed, "sentences": len(held_out)},
    }
    if options.progress:
        figures = ", ".join(f"{_NAMES[name]} {figure:.1f}" for name, figure in agreed.items())
        where = f"{len(held_out):,} held-out sentence(s)"
        print(f"Agreement with {teacher.description} on {where}: {figures}.", file=sys.stderr)
    choice = {"method": Small.name, "labels": model.has_labels}
    return model.redesigned(is_distilled=True, languages=(), made_from=made_from), choice


_NAMES = {
    "labelled_f1": "labelled F1",
    "tag_accuracy": "tags",
    "las": "LAS",
    "sentence_f1": "sentence F1",
}


def _lessons(
    teacher: Teacher, text: Iterable[Sentence], options: DistilOptions
) -> tuple[list[Lesson], list[Lesson]]:
    """Hold out a twentieth, by their checksums, so that no copy of those is trained on."""
    lessons: list[Lesson] = []
    held_out: dict[int, Lesson] = {}
    sentences = islice(filter(can_teach, text), options.max_sentences)
    with progress_bar(description="Parsing", show=options.progress) as bar:
        for shard in in_groups(sentences, len, SHARD_SENTENCES, sys.maxsize):
            for sentence, lesson in zip(shard, teacher.lessons(shard), strict=True):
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


def _start(
    teacher: Parser, lessons: Sequence[Lesson], options: DistilOptions
) -> tuple[Student, bool]:
    """Return a model that has the lessons' labels or else a new one, and whether it is new."""
    found, labelling = Inventory.of(lessons), teacher.method.labelling
    if of_arcs := bool(labelling and labelling.has_roles_of_arcs):
        assert labelling is not None
        found = found._replace(roles=[role for role in found.roles if role in labelling.roles])
    teachers = teacher.method.learned.get(SmallModel)
    models = filter(None, (teachers, shipped_small(teacher.language, found.has_labels)))
    if known := next((model for model in models if can_learn(model.design, found)), None):
        student = Student.of(cut_down(known, found))
    else:
        encoder = teacher.encoder if teacher.method.reads else None
        student = new_student(lessons, found, encoder, options.seed, options.progress)
    student.design = replace(student.design, has_roles_of_arcs=of_arcs)
    return student, known is None
