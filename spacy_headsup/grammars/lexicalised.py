"""The lexicalised PCFG (Zhu, Bisk and Neubig 2020): each phrase's rule depends on its head word."""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from ..charts.lexicalised import HeadedScores
from ..training.generative.rules import (
    RuleNetwork,
    RuleScorer,
    RuleTables,
    initialise_xavier,
    start_apart,
)
from .settings import Architecture

# Under Adam a factor on a parameter is a learning rate of its own.
_TABLE_SCALE = 8.0
_WORDS_AT_ONCE = 1000


class SharedRules(NamedTuple):
    """What does not depend on a head word. See `HeadedScores`."""

    root: Float[Tensor, " nonterminals"]
    emissions: Float[Tensor, "symbols terminals"]
    heads: Float[Tensor, "symbols kinds"]
    dependents: Float[Tensor, "2 symbols kinds"]


class LexicalisedRules(RuleNetwork):
    """A rule is a mixture of `rule_rank` kinds, and only the mixture's weights read the word."""

    def __init__(self, architecture: Architecture, terminals: int) -> None:
        super().__init__(architecture)
        width, symbols = architecture.embedding_size, architecture.symbols
        self.symbols = nn.Parameter(torch.empty(symbols, width))
        self.emissions = RuleScorer(architecture, 0, terminals)
        self.classes = nn.Linear(symbols, width)
        self.kinds = nn.Linear(width, architecture.nonterminals * architecture.rule_rank)
        initialise_xavier(self)
        if architecture.quick_start:
            start_apart([self.symbols], self.emissions)
        self.words = nn.Parameter(torch.zeros(terminals, width))
        self.root = nn.Parameter(torch.zeros(architecture.nonterminals))
        # The head child, a left dependent and a right one.
        self.children_of = nn.Parameter(
            torch.randn(3, symbols, architecture.rule_rank) / _TABLE_SCALE
        )
        self.usual_kinds = nn.Parameter(
            torch.randn(architecture.nonterminals, architecture.rule_rank) / _TABLE_SCALE
        )

    def shared(self) -> SharedRules:
        children = _TABLE_SCALE * self.children_of
        return SharedRules(
            (_TABLE_SCALE * self.root).log_softmax(0),
            self.emissions(self.symbols).log_softmax(-1),
            children[0].log_softmax(0),
            children[1:].flatten(0, 1).log_softmax(0).unflatten(0, (2, -1)),
        )

    def scores(self, shared: SharedRules, words: Int[Tensor, "batch words"]) -> HeadedScores:
        emissions = nn.functional.embedding(words, shared.emissions.T)
        # A rare word's own vector learns little, but the symbols that emit it say what it is like.
        vectors = self.classes(emissions.softmax(-1)) + nn.functional.embedding(words, self.words)
        kinds = self.kinds(vectors).unflatten(-1, self.usual_kinds.shape)
        kinds = (kinds + _TABLE_SCALE * self.usual_kinds).log_softmax(-1)
        return HeadedScores(shared.root, emissions, kinds, shared.heads, shared.dependents)

    def tables(self) -> RuleTables:
        """Return a PCFG without heads: each symbol's rules, averaged over the words it draws."""
        shared, size = self.shared(), self.architecture.nonterminals
        drawn = shared.emissions[:size].exp()
        kinds = sum(
            torch.einsum("aw,wak->ak", drawn[:, some], self.scores(shared, some).kinds.exp())
            for some in torch.arange(drawn.shape[1], device=drawn.device).split(_WORDS_AT_ONCE)
        )
        heads, (left, right) = shared.heads.exp(), shared.dependents.exp()
        head_last, head_first = (
            torch.einsum("ak,bk,ck->abc", kinds, *pair) for pair in ((left, heads), (heads, right))
        )
        binary = (head_last + head_first).log()
        return RuleTables(shared.root[None], binary[None], shared.emissions[None, size:])
