"""What a labeller starts from, and how long it trains."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace

from ..models.networks import NO_PHRASE, LabellerDesign
from ..parsing.refined.labeller import Labeller
from .examples import Example, Inventory
from .plan import TrainingSettings
from .spans import span_settings


def labeller_settings(
    examples: int, *, is_new: bool, seed: int, epochs: int | None = None
) -> TrainingSettings:
    """Fewer examples get more passes, and smaller batches."""
    epochs = epochs or min(max(round(200 / math.sqrt(examples)), 5), 40)
    batch_size = 8 if examples < 1000 else 32
    return span_settings(epochs, batch_size, 2e-3 if is_new else 5e-4, seed)


def with_labels_of(design: LabellerDesign, examples: Sequence[Example]) -> LabellerDesign:
    """Add the examples' chains, tags, roles and relations to those that the design has."""
    found = Inventory.of(examples)
    return replace(
        design,
        chains=sorted({NO_PHRASE, *design.chains, *found.chains}),
        tags=sorted({*design.tags, *found.tags}),
        word_tags=sorted({*design.word_tags, *found.word_tags}),
        roles=sorted({*design.roles, *found.roles}),
        has_heads=design.has_heads or found.has_heads,
        relations=sorted({*design.relations, *found.relations}),
    )


def started(design: LabellerDesign, start: Labeller | None, seed: int) -> Labeller:
    """Return a new labeller with the weights of `start`, as far as their labels are the same."""
    labeller = Labeller.new(design, seed)
    if start is not None:
        _copy_known(start, labeller)
    return labeller


def _copy_known(start: Labeller, labeller: Labeller) -> None:
    weights, old = labeller.state_dict(), start.state_dict()
    rows = {
        "output": (labeller.design.chains, start.design.chains),
        "tagger": (labeller.design.tags, start.design.tags),
        "functions": (labeller.design.roles, start.design.roles),
        "arcs.output": (labeller.design.relations, start.design.relations),
    }
    for name in weights.keys() & old.keys() - {"prior"}:
        if (layer := name.rpartition(".")[0]) not in rows:
            weights[name].copy_(old[name])
            continue
        labels, known = rows[layer]
        for row, label in ((r, label) for r, label in enumerate(labels) if label in known):
            weights[name][row] = old[name][known.index(label)]


def pull_back(labeller: Labeller, start: Labeller, share: float) -> None:
    """Move its weights a share of the way to those of `start`. New labels keep their own."""
    earlier = copy.deepcopy(labeller)
    _copy_known(start, earlier)
    weights, old = labeller.state_dict(), earlier.state_dict()
    labeller.load_state_dict(
        {name: new.lerp(old[name], share).half() for name, new in weights.items()}
    )
