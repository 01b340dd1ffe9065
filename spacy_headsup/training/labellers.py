"""What a labeller starts from, and how long it trains."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace

from ..models.networks import NO_PHRASE, LabellerDesign
from ..parsing.network import Network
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
        copy_known(start, labeller)
    return labeller


def copy_known(start: Network, network: Network) -> None:
    """Copy a labeller's or a small model's weights, with the rows of the labels that both have."""
    weights, old = network.state_dict(), start.state_dict()
    fields = {
        "output": "chains",
        "tagger": "tags",
        "functions": "roles",
        "arcs.output": "relations",
    }
    for name in weights.keys() & old.keys() - {"prior"}:
        if (field := fields.get(name.rpartition(".")[0])) is None:
            weights[name].copy_(old[name])
            continue
        labels, known = getattr(network.design, field), getattr(start.design, field)
        for row, label in ((r, label) for r, label in enumerate(labels) if label in known):
            weights[name][row] = old[name][known.index(label)]


def pull_back(labeller: Labeller, start: Labeller, share: float) -> None:
    """Move its weights a share of the way to those of `start`. New labels keep their own."""
    earlier = copy.deepcopy(labeller)
    copy_known(start, earlier)
    weights, old = labeller.state_dict(), earlier.state_dict()
    labeller.load_state_dict(
        {name: new.lerp(old[name], share).half() for name, new in weights.items()}
    )
