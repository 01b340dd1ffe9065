"""Sentences drawn from a grammar."""

from collections.abc import Callable

import torch

from ..training.generative.rules import RuleTables
from ..trees import Tree
from ..trees.brackets import TreeBuilder
from .compound import CompoundRules
from .errors import GrammarError
from .grammar import Grammar
from .lexicalised import CompoundLexicalisedRules, LexicalisedRules, SharedRules

_ATTEMPTS = 1000

_Choose = Callable[[torch.Tensor], int]
# A symbol, and the head word that it inherits, if any.
_Child = tuple[int, int | None]


@torch.no_grad()
def sample(grammar: Grammar, count: int, *, max_words: int = 50, seed: int = 0) -> list[Tree]:
    """Draw labelled trees. A draw that grows past `max_words` is thrown away and made again."""
    generator = torch.Generator().manual_seed(seed)
    network, trees = grammar.network, []
    rules: _Headed | _Plain
    if isinstance(network, LexicalisedRules):
        rules = _Headed(network, network.shared())
    else:
        rules = _Plain(network.tables())
    for _ in range(count):
        for _ in range(_ATTEMPTS):
            if isinstance(network, CompoundRules):
                z = torch.randn(1, grammar.architecture.z_size, generator=generator)
                rules = _Plain(network.tables_given(z.to(network.start)))
            elif isinstance(network, CompoundLexicalisedRules):
                z = torch.randn(grammar.architecture.z_size, generator=generator)
                rules = _Headed(network, network.shared_given(z.to(network.root)))
            if (tree := _draw(grammar, rules, max_words, generator)) is not None:
                trees.append(tree)
                break
        else:
            raise GrammarError(
                f"{_ATTEMPTS} draws in a row had more than {max_words} words. Raise the limit."
            )
    return trees


class _Plain:
    def __init__(self, tables: RuleTables) -> None:
        self.root, self._tables = tables.root[0], tables

    def word(self, symbol: int, choose: _Choose) -> int | None:
        tag = symbol - len(self.root)
        return choose(self._tables.emissions[0, tag]) if tag >= 0 else None

    def children(self, symbol: int, head: int | None, choose: _Choose) -> list[_Child]:
        rules = self._tables.binary[0, symbol]
        return [(child, None) for child in divmod(choose(rules), len(rules))]


class _Headed:
    def __init__(self, network: LexicalisedRules, shared: SharedRules) -> None:
        self._network, self._shared = network, shared
        self.root = self._shared.root

    def word(self, symbol: int, choose: _Choose) -> int | None:
        return choose(self._shared.emissions[symbol])

    def children(self, symbol: int, head: int | None, choose: _Choose) -> list[_Child]:
        rules = self._network.scores(self._shared, torch.tensor([[head]], device=self.root.device))
        kind = choose(rules.kinds[0, 0, symbol])
        is_right, other = divmod(choose(rules.dependents[..., kind]), len(rules.heads))
        children: list[_Child] = [(other, None), (choose(rules.heads[:, kind]), head)]
        return children[::-1] if is_right else children


def _draw(
    grammar: Grammar, rules: _Plain | _Headed, max_words: int, generator: torch.Generator
) -> Tree | None:
    def choose(log_probabilities: torch.Tensor) -> int:
        weights = log_probabilities.flatten().exp().cpu()
        return int(torch.multinomial(weights, 1, generator=generator))

    symbols, first_tag = grammar.symbols, grammar.architecture.nonterminals
    builder, words = TreeBuilder(), 1
    pending: list[_Child | None] = [(choose(rules.root), None)]
    while pending:
        if (child := pending.pop()) is None:
            builder.close()
            continue
        symbol, word = child
        builder.open(symbols[symbol])
        pending.append(None)
        word = rules.word(symbol, choose) if word is None else word
        if symbol >= first_tag and word is not None:
            builder.add_word(grammar.vocabulary.terminals[word])
        elif (words := words + 1) > max_words:
            return None
        else:
            pending += reversed(rules.children(symbol, word, choose))
    return builder.finish()
