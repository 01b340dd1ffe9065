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
from .compound import InferenceNetwork, beside
from .settings import Architecture

# Under Adam a factor on a parameter is a learning rate of its own.
_TABLE_SCALE = 8.0
_WORDS_AT_ONCE = 1000


class SharedRules(NamedTuple):
    """What does not depend on a head word, under one z. See `HeadedScores`."""

    root: Float[Tensor, " nonterminals"]
    emissions: Float[Tensor, "symbols terminals"]
    # What z adds to a head word's vector.
    shift: Float[Tensor, " width"] | float


class LexicalisedRules(RuleNetwork):
    """A rule is a mixture of `rule_rank` kinds, and only the mixture's weights read the word."""

    def __init__(self, architecture: Architecture, terminals: int, context: int = 0) -> None:
        super().__init__(architecture)
        width, symbols = architecture.embedding_size, architecture.symbols
        self.symbols = nn.Parameter(torch.empty(symbols, width))
        self.emissions = RuleScorer(architecture, context, terminals)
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
        root = (_TABLE_SCALE * self.root).log_softmax(0)
        return SharedRules(root, self.emissions(self.symbols).log_softmax(-1), 0.0)

    def scores(self, shared: SharedRules, words: Int[Tensor, "batch words"]) -> HeadedScores:
        emissions = nn.functional.embedding(words, shared.emissions.T)
        return self._scores(shared.root, emissions, shared.shift, words)

    def _scores(
        self, root: Tensor, emissions: Tensor, shift: Tensor | float, words: Tensor
    ) -> HeadedScores:
        # A rare word's own vector learns little, but the symbols that emit it say what it is like.
        vectors = self.classes(emissions.softmax(-1)) + nn.functional.embedding(words, self.words)
        kinds = self.kinds(vectors + shift).unflatten(-1, self.usual_kinds.shape)
        kinds = (kinds + _TABLE_SCALE * self.usual_kinds).log_softmax(-1)
        heads, dependents = self._children()
        return HeadedScores(
            root=root, emissions=emissions, kinds=kinds, heads=heads, dependents=dependents
        )

    def _children(self) -> tuple[Float[Tensor, "symbols kinds"], Float[Tensor, "2 symbols kinds"]]:
        children = _TABLE_SCALE * self.children_of
        dependents = children[1:].flatten(0, 1).log_softmax(0).unflatten(0, (2, -1))
        return children[0].log_softmax(0), dependents

    def tables(self) -> RuleTables:
        """Return a PCFG without heads: each symbol's rules, averaged over the words it draws."""
        shared, size = self.shared(), self.architecture.nonterminals
        drawn = shared.emissions[:size].exp()
        kinds = sum(
            torch.einsum("aw,wak->ak", drawn[:, some], self.scores(shared, some).kinds.exp())
            for some in torch.arange(drawn.shape[1], device=drawn.device).split(_WORDS_AT_ONCE)
        )
        heads, (left, right) = map(torch.exp, self._children())
        head_last, head_first = (
            torch.einsum("ak,bk,ck->abc", kinds, *pair) for pair in ((left, heads), (heads, right))
        )
        binary = (head_last + head_first).log()
        return RuleTables(shared.root[None], binary[None], shared.emissions[None, size:])


class CompoundLexicalisedRules(LexicalisedRules):
    """As published, a sentence's z conditions the start rules, the binary rules and the words."""

    def __init__(self, architecture: Architecture, terminals: int) -> None:
        z_size = architecture.z_size
        super().__init__(architecture, terminals, context=z_size)
        self.encoder = InferenceNetwork(terminals, architecture.encoder_size, z_size)
        self.root_shift = nn.Linear(z_size, architecture.nonterminals, bias=False)
        self.word_shift = nn.Linear(z_size, architecture.embedding_size, bias=False)
        initialise_xavier(self.encoder, self.root_shift, self.word_shift)

    def posterior(
        self, words: Int[Tensor, "batch words"], lengths: Int[Tensor, " batch"]
    ) -> tuple[Float[Tensor, "batch z"], Float[Tensor, "batch z"]]:
        return self.encoder(words, lengths)

    def shared(self) -> SharedRules:
        return self.shared_given(self.root.new_zeros(self.architecture.z_size))

    def shared_given(self, z: Float[Tensor, " z"]) -> SharedRules:
        emissions = self.emissions(beside(self.symbols, z[None])[0]).log_softmax(-1)
        return SharedRules(self._root_given(z), emissions, self.word_shift(z))

    def scores_given(
        self, z: Float[Tensor, "batch z"], words: Int[Tensor, "batch words"]
    ) -> HeadedScores:
        emissions = self.emissions.of_words(beside(self.symbols, z), words)
        return self._scores(self._root_given(z), emissions, self.word_shift(z)[:, None], words)

    def _root_given(self, z: Tensor) -> Tensor:
        return (_TABLE_SCALE * self.root + self.root_shift(z)).log_softmax(-1)
