"""Which labeller serves a parser."""

import torch

from ...encoders.identity import EncoderIdentity
from ...modelling.devices import seeded
from ..learned import ANY_LANGUAGE, Learned, shipped
from ..refined.scorer import SpanScorer
from .network import ROLES, Design, Labeller


def shipped_labeller(language: str, encoder: EncoderIdentity) -> Labeller | None:
    patterns = (f"labels/{name}-*.safetensors" for name in (language, ANY_LANGUAGE))
    found = (own for pattern in patterns for own in shipped(Labeller, pattern))
    return next((own for own in found if encoder.descends_from(own.design.encoder)), None)


def labeller_within(scorer: SpanScorer) -> Labeller | None:
    """Return the labeller that the first release's `learn` kept in a scorer's file, if any.

    It read the scorer's mix of layers, and had neither context nor the last two roles.
    """
    if not scorer.labels:
        return None
    weights = {name.partition(".")[2]: value for name, value in scorer.label_weights.items()}
    size = weights["output.weight"].shape[1]
    design = Design(
        scorer.encoder,
        scorer.layers,
        scorer.labels,
        context_layers=0,
        span_size=size,
        follows_scorer=True,
        is_taught=True,
    )
    shares = scorer.layer_mix.detach().softmax(0)
    weights["roles.weight"] = torch.cat([share * weights["roles.weight"] for share in shares], 1)
    for name in ("roles.weight", "roles.bias"):
        lacking = ROLES * size - len(weights[name])
        weights[name] = torch.cat([weights[name], torch.zeros_like(weights[name][:lacking])])
    with seeded():
        labeller = Labeller(design)
    labeller.load_state_dict(weights)
    return labeller


def taught_parts(learned: Learned) -> Learned:
    """Return the parts that have learnt from the user's trees."""
    scorer, labeller = learned.get(SpanScorer), learned.get(Labeller)
    return Learned(
        scorer if scorer and scorer.is_taught else None,
        labeller if labeller and labeller.design.is_taught else None,
    )
