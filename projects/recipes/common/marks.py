"""A mark on some trees, which lets a labeller learn their treebank's habits apart."""

from collections.abc import Sequence

import torch
from torch import Tensor

from spacy_headsup.models.networks import LabellerDesign
from spacy_headsup.parsing.refined.labeller import Labeller
from spacy_headsup.training.examples import Example
from spacy_headsup.training.losses import labeller_loss

MARK = torch.randn(LabellerDesign.context_size, generator=torch.Generator().manual_seed(0)) / 2


def marked_loss(labeller: Labeller, batch: Sequence[Example], is_marked: Sequence[bool]) -> Tensor:
    of_tokens = torch.tensor(is_marked).repeat_interleave(torch.tensor(list(map(len, batch))))
    return labeller_loss(labeller, batch, marks=(of_tokens[:, None] * MARK).to(labeller.prior))
