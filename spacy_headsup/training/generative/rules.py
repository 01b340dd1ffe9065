"""A PCFG's rules, scalar or neural (Kim et al. 2019). A scorer's teacher has them too."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from ...charts.inside import RuleScores
from .softmax import sampled_outputs
from .wide import WideLinear, wide_linear

_QUICK_RESIDUAL_SCALE = 0.1
_KEPT_NOISE = 0.3
# A sampled softmax always has so many of the first terminals, which are the commonest.
_COMMON = 200

# It has `nonterminals`, `preterminals`, `symbols`, `embedding_size` and `quick_start`.
Sizes = Any


@dataclass(frozen=True)
class RuleTables:
    """Log probabilities of all rules. `grammars` is 1, or the number of z's of a compound PCFG."""

    root: Float[Tensor, "grammars nonterminals"]
    binary: Float[Tensor, "grammars nonterminals symbols symbols"]
    emissions: Float[Tensor, "grammars preterminals terminals"]

    def for_sentences(self, words: Int[Tensor, "batch words"]) -> RuleScores:
        """Keep only the emissions of these sentences' words."""
        if len(self.emissions) == 1:
            emissions = self.emissions[0].index_select(1, words.flatten()).unflatten(1, words.shape)
            return RuleScores(self.root, self.binary, emissions.permute(1, 2, 0))
        index = words.unsqueeze(1).expand(-1, self.emissions.shape[1], -1)
        return RuleScores(self.root, self.binary, self.emissions.gather(2, index).transpose(1, 2))


class RuleNetwork(nn.Module, ABC):
    """Whatever gives a PCFG's rule probabilities."""

    def __init__(self, architecture: Sizes) -> None:
        super().__init__()
        self.architecture = architecture

    @abstractmethod
    def tables(self) -> RuleTables:
        """Return all rules; for a compound PCFG, those at the prior's mean."""

    def _normalise(self, root: Tensor, binary: Tensor, emissions: Tensor) -> RuleTables:
        binary = binary.log_softmax(-1).unflatten(-1, (self.architecture.symbols, -1))
        return RuleTables(root.log_softmax(-1), binary, emissions.log_softmax(-1))


class ScalarRules(RuleNetwork):
    """One free parameter for each rule."""

    def __init__(self, architecture: Sizes, terminals: int) -> None:
        super().__init__(architecture)
        # Noise of unit size, because symbols that start out alike take long to part.
        self.root = nn.Parameter(torch.randn(1, architecture.nonterminals))
        self.binary = nn.Parameter(
            torch.randn(1, architecture.nonterminals, architecture.symbols**2)
        )
        self.emissions = nn.Parameter(torch.randn(1, architecture.preterminals, terminals))

    def tables(self) -> RuleTables:
        return self._normalise(self.root, self.binary, self.emissions)


class _Residual(nn.Module):
    def __init__(self, width: int, scale: float) -> None:
        super().__init__()
        self.scale = scale
        self.layers = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs + self.scale * self.layers(inputs)


class RuleScorer(nn.Module):
    """Two residual blocks, then a score for each right-hand side."""

    def __init__(self, architecture: Sizes, context: int, outputs: int) -> None:
        super().__init__()
        width, quick = architecture.embedding_size, architecture.quick_start
        self.input = nn.Linear(width + context, width)
        self.hidden = nn.Sequential(
            *(_Residual(width, _QUICK_RESIDUAL_SCALE if quick else 1.0) for _ in range(2)),
            nn.LayerNorm(width) if quick else nn.Identity(),
        )
        self.output = WideLinear(width, outputs)
        # In training, the chance that a rare word which the batch lacks is in `of_words`' softmax.
        self.sampled_share = 1.0

    def forward(self, inputs: Tensor) -> Tensor:
        return self.output(self.hidden(self.input(inputs)))

    def of_words(
        self, inputs: Float[Tensor, "batch symbols inputs"], words: Int[Tensor, "batch words"]
    ) -> Float[Tensor, "batch words symbols"]:
        """Return log p(word | symbol), where each sentence has symbols of its own."""
        weight: Tensor = self.output.weight
        bias: Tensor = self.output.bias
        if self.training and self.sampled_share < 1:
            weight, bias, words = sampled_outputs(weight, bias, words, self.sampled_share, _COMMON)
        tables = wide_linear(self.hidden(self.input(inputs)), weight, bias).log_softmax(-1)
        return tables.gather(2, words.unsqueeze(1).expand(-1, inputs.shape[1], -1)).transpose(1, 2)

    @torch.no_grad()
    def start_from(
        self, symbols: Float[Tensor, "symbols width"], wanted: Float[Tensor, "symbols outputs"]
    ) -> None:
        """Give these symbols nearly the wanted log probabilities, where z is 0."""
        inputs = nn.functional.pad(symbols, (0, self.input.in_features - symbols.shape[1]))
        solved = torch.linalg.pinv(self.hidden(self.input(inputs)), rtol=1e-3)
        self.output.bias.copy_(wanted.mean(0))
        self.output.weight.mul_(_KEPT_NOISE).add_((solved @ (wanted - wanted.mean(0))).T)


class NeuralRules(RuleNetwork):
    """Rules computed from an embedding of their left-hand side."""

    def __init__(self, architecture: Sizes, terminals: int, context: int = 0) -> None:
        """`context` is the size of a vector that the root and emission networks also read."""
        super().__init__(architecture)
        width = architecture.embedding_size
        self.start = nn.Parameter(torch.empty(1, width))
        self.nonterminals = nn.Parameter(torch.empty(architecture.nonterminals, width))
        self.preterminals = nn.Parameter(torch.empty(architecture.preterminals, width))
        self.root = RuleScorer(architecture, context, architecture.nonterminals)
        self.binary = WideLinear(width, architecture.symbols**2)
        self.emissions = RuleScorer(architecture, context, terminals)
        initialise_xavier(self)
        if architecture.quick_start:
            nn.init.normal_(self.start)
            start_apart([self.nonterminals, self.preterminals], self.emissions, self.binary)

    def tables(self) -> RuleTables:
        return self._normalise(
            self.root(self.start),
            self.binary(self.nonterminals).unsqueeze(0),
            self.emissions(self.preterminals).unsqueeze(0),
        )


@torch.no_grad()
def start_apart(symbols: Sequence[Tensor], emissions: RuleScorer, *outputs: nn.Linear) -> None:
    """Give each symbol an axis of its own, as far as the axes go.

    From Xavier's small weights all symbols start alike and take many epochs to part. On its
    own axis a symbol also gets its own Adam step sizes, so a rare one keeps learning.
    """
    width = emissions.output.in_features
    for embeddings in symbols:
        nn.init.normal_(embeddings)
        nn.init.eye_(embeddings[:width]).mul_(width**0.5)
    nn.init.eye_(emissions.input.weight[:, :width])
    for layer in (*outputs, emissions.output):
        nn.init.normal_(layer.weight, std=width**-0.5)


def initialise_xavier(*modules: nn.Module) -> None:
    for module in modules:
        for parameter in module.parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter)
