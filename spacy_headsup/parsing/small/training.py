"""Training a small model on lessons. The shipped ones and those of `distil` all come from here."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...encoders.pieces import Piece
from ...evaluation import score_trees
from ...evaluation.labelled import LabelledScores
from ...modelling.devices import default_device, quick_arithmetic
from ...modelling.plan import TrainingSettings, batches_by_length
from ...modelling.training import train
from ...trees import GoldTree, Sentence, Tree
from ..labels.decoding import tagged_leaves
from ..labels.training import calibration_of, chains_over
from ..parser import Decoded, assemble_trees
from ..refined.tree_loss import scorer_settings
from .decoding import small_trees
from .lessons import Lesson
from .network import Design, Student, padded, shape_of


def student_settings(lessons: int, epochs: int, rate: float, seed: int) -> TrainingSettings:
    batch_size = 16 if lessons < 20_000 else 48
    settings = scorer_settings(epochs, batch_size, rate, seed)
    return replace(settings, betas=(0.9, 0.98), weight_decay=0.02)


def train_student(
    student: Student,
    lessons: Sequence[Lesson],
    held_out: Sequence[Lesson],
    settings: TrainingSettings,
    checkpoints: Path | None = None,
    progress: bool = False,
) -> dict[str, float]:
    """Train in place, and return its agreement with `held_out`, which chooses the epoch."""
    device, truth = default_device(), [_as_gold(student.design, *own.read()) for own in held_out]
    identity = hashlib.sha256(repr((student.design, settings)).encode())
    for lesson in lessons:
        identity.update(f"{lesson.shard.name}{lesson.offset}".encode())
    train(
        student.to(device),
        lessons,
        [lesson.tokens for lesson in lessons],
        lambda batch: _loss(student, batch),
        settings,
        dev_measure=lambda: 100 - next(iter(agreement(student, truth).values())),
        checkpoint_dir=checkpoints and checkpoints / f"small-{identity.hexdigest()[:16]}",
        description="Small model",
        verbose=progress,
    )
    # It must parse the same before and after it is saved.
    student.cpu().load_state_dict(student.stored_weights())
    calibrate(student, held_out)
    return agreement(student, truth)


def calibrate(student: Student, held_out: Sequence[Lesson]) -> None:
    if student.has_labels:
        truth = [_as_gold(student.design, *own.read()) for own in held_out]
        student.design = replace(student.design, calibration=Design.calibration)
        line = calibration_of(parsed(student, [gold.sentence for gold in truth]), truth)
        student.design = replace(student.design, calibration=line)


def _as_gold(design: Design, sentence: Sentence, tree: Tree) -> GoldTree:
    leaves = set(tagged_leaves(sentence, tree.tags, design.word_tags))
    return GoldTree(tree, sentence.spaces, tuple(at in leaves for at in range(len(tree))))


def _loss(student: Student, batch: Sequence[Lesson]) -> Tensor:
    design, device = student.design, student.widths.device
    sentences, trees = zip(*(lesson.read() for lesson in batch), strict=True)
    leaves = [
        tagged_leaves(s, t.tags, design.word_tags) for s, t in zip(sentences, trees, strict=True)
    ]
    with quick_arithmetic(device):
        vectors = student(sentences)
        gaps = student.gaps(vectors, list(map(len, sentences)))
        scores = student.span_scores(gaps, padded(leaves, device))
    is_phrase, is_asked = np.zeros((2, *scores.shape), np.float32)
    phrases = []
    for row, (tree, own) in enumerate(zip(trees, leaves, strict=True)):
        is_asked[row, :, : len(own) + 1] = 1
        is_asked[row, 0, len(own)] = 0
        for (start, end), labels in chains_over(tree.nodes, own).items():
            is_phrase[row, start, end] = 1
            if number := student.chain_numbers.get(labels) or student.chain_numbers.get(labels[:1]):
                shape = shape_of(start, end, len(own))
                phrases.append((row, own[start], own[end - 1] + 1, shape, number - 1))
    # In a binary tree, single words are no phrases.
    asked = torch.from_numpy(np.triu(is_asked, 1 if design.chains else 2)).to(device)
    wanted = torch.from_numpy(is_phrase).to(device)
    loss = functional.binary_cross_entropy_with_logits(scores, wanted, asked, reduction="sum")
    if phrases:
        table = torch.tensor(phrases, device=device)
        with quick_arithmetic(device):
            guesses = student.chain_scores(gaps, table[:, :4])
        loss = loss + functional.cross_entropy(guesses, table[:, 4], reduction="sum")
    if student.tagger is not None:
        numbers = {tag: number for number, tag in enumerate(design.tags, 1)}
        tags = padded([[numbers.get(tag, 0) for tag in tree.tags] for tree in trees], device) - 1
        guesses = student.tagger(vectors).flatten(0, 1)
        loss = loss + functional.cross_entropy(
            guesses, tags.flatten(), ignore_index=-1, reduction="sum"
        )
    return loss / sum(map(len, sentences))


def parsed(student: Student, sentences: Sequence[Sentence]) -> list[Tree]:
    decoded: list[Decoded] = []
    for batch in batches_by_length(list(map(len, sentences)), 64):
        trees = small_trees(student, [sentences[at] for at in batch], [()] * len(batch))
        decoded += zip((Piece(at, 0, sentences[at]) for at in batch), trees, strict=True)
    return assemble_trees(sentences, decoded)


def agreement(student: Student, truth: Sequence[GoldTree]) -> dict[str, float]:
    """Score the model against these trees. The first figure is the one that matters most."""
    trees, figures = parsed(student, [gold.sentence for gold in truth]), {}
    if student.design.chains:
        figures["labelled_f1"] = (scores := LabelledScores.of(trees, truth)).f1
        figures |= {"tag_accuracy": scores.tag_accuracy} if student.design.tags else {}
    return {**figures, "sentence_f1": score_trees(trees, truth).sentence_f1}
