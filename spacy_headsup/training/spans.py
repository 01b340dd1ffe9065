"""The one trainer of spans. Every scorer, labeller and small model comes from here."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..encoders.devices import default_device
from ..encoders.pieces import Piece, by_length
from ..evaluation.aligned import attachment_scores
from ..evaluation.labelled import LabelledScores, checked_nodes
from ..evaluation.scores import score_trees
from ..models.networks import LabellerModel, SmallModel
from ..parsing.decoding import Parse, decode, log_odds
from ..parsing.network import Network, load_weights
from ..parsing.parser import assemble_trees
from ..parsing.refined.labeller import Labeller
from ..parsing.small.reader import SmallReader
from ..trees import Tree
from ..trees.relations import has_relations
from .examples import Example, Lesson
from .loop import train
from .plan import TrainingSettings
from .states import StoredPiece


def span_settings(epochs: int, batch_size: int, rate: float, seed: int) -> TrainingSettings:
    fixed: dict[str, Any] = {"weight_decay": 0.01, "max_gradient_norm": 1, "schedule": "linear"}
    return TrainingSettings(
        epochs=epochs, batch_size=batch_size, learning_rate=rate, seed=seed, **fixed
    )


def train_spans(
    network: Network,
    lessons: Sequence[Lesson],
    loss: Callable[[Any, Sequence[Example]], Tensor],
    settings: TrainingSettings,
    *,
    held_out: Iterable[Lesson] = (),
    checkpoints: Path | None = None,
    progress: str = "",
    optimizer: torch.optim.Optimizer | None = None,
) -> None:
    """Train in place. `held_out` chooses the epoch, and calibrates the labels' confidence."""
    whole = _whole(held_out)

    def error() -> float:
        figures = agreement(network.stored(), whole)
        main = next(iter(figures.values()))
        return 100 - (main + figures.get("las", main)) / 2

    train(
        network.to(default_device()),
        lessons,
        list(map(len, lessons)),
        lambda batch: loss(network, [lesson.read() for lesson in batch]),
        settings,
        dev_measure=error if whole else None,
        optimizer=optimizer,
        checkpoint_dir=checkpoints and checkpoints / _name_of_run(network, lessons, settings),
        description=progress,
        verbose=bool(progress),
    )
    # It must parse the same before and after it is saved.
    load_weights(network.cpu(), network.stored().arrays)
    if whole and network.design.chains:
        network.design = replace(network.design, calibration=calibration(network.stored(), whole))


def _whole(lessons: Iterable[Lesson]) -> list[Example]:
    return [example for example in (lesson.read() for lesson in lessons) if example.is_whole]


def _name_of_run(network: Network, lessons: Iterable[Lesson], settings: TrainingSettings) -> str:
    """Name a run by its start, data and settings, so that no other run resumes its checkpoint."""
    digest = hashlib.sha256(network.stored().to_bytes() + repr(settings).encode())
    for example in (lesson.read() for lesson in lessons):
        states = example.source.row.checksum if isinstance(example.source, StoredPiece) else None
        parts = example.gold.tree, example.gold.spaces, example.filler, states
        digest.update(repr(parts).encode())
    return f"run-{digest.hexdigest()[:16]}"


def parsed(model: LabellerModel | SmallModel, examples: Sequence[Example]) -> list[Tree]:
    """Parse each example as a sentence, choosing among all spans."""
    reader = SmallReader(model) if isinstance(model, SmallModel) else Labeller.of(model)
    layers = () if isinstance(model, SmallModel) else model.design.layers
    sources = (replace(e.source, piece=Piece(at, 0, e.sentence)) for at, e in enumerate(examples))
    decoded: list[tuple[Piece, Parse]] = []
    for batch in by_length(sources):
        scores, pieces = (
            reader.scores([e.with_layers(layers) for e in batch]),
            [e.piece for e in batch],
        )
        parses = decode(scores, [piece.sentence for piece in pieces], [()] * len(batch))
        decoded += zip(pieces, parses, strict=True)
    return assemble_trees([example.sentence for example in examples], decoded)


def agreement(model: LabellerModel | SmallModel, held_out: Iterable[Lesson]) -> dict[str, float]:
    """Score the model against these trees. The first figure is the one that matters most."""
    examples, figures = _whole(held_out), {}
    trees, truth = parsed(model, examples), [example.gold for example in examples]
    if model.design.chains:
        figures["labelled_f1"] = (scores := LabelledScores.of(trees, truth)).f1
        figures |= {"tag_accuracy": scores.tag_accuracy} if model.design.tags else {}
    with_arcs = [pair for pair in zip(trees, truth, strict=True) if has_relations(pair[1].tree)]
    if model.design.relations and with_arcs:
        figures["las"] = attachment_scores(*zip(*with_arcs, strict=True)).las
    pairs = [pair for pair in zip(trees, truth, strict=True) if len(pair[1].scored) > 1]
    return figures | (
        {"sentence_f1": score_trees(*zip(*pairs, strict=True)).sentence_f1} if pairs else {}
    )


def calibration(model: Any, held_out: Iterable[Lesson]) -> tuple[float, float]:
    examples = _whole(held_out)
    trees = parsed(model.redesigned(calibration=(1.0, 0.0)), examples)
    nodes = [
        n for tree, e in zip(trees, examples, strict=True) for n in checked_nodes(tree, e.gold)
    ]
    return fit_calibration([node.confidence for node, _ in nodes], [right for _, right in nodes])


def fit_calibration(stated: Sequence[float], is_right: Sequence[bool]) -> tuple[float, float]:
    """Platt's scaling: a logistic regression from the nodes' log-odds to their being right."""
    odds, right = torch.from_numpy(log_odds(np.array(stated))), torch.tensor(is_right).double()
    plain = torch.tensor([1.0, 0.0]).double()
    line = plain.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        error = functional.binary_cross_entropy_with_logits(line[0] * odds + line[1], right)
        # The pull keeps the line finite when every node is right.
        (total := error + (line - plain).square().sum() / len(odds)).backward()
        return total

    optimizer.step(loss)
    slope, intercept = line.tolist()
    return round(slope, 4), round(intercept, 4)
