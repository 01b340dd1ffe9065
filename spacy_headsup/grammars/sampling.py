"""Sentences drawn from a grammar."""

import torch

from ..trees import Tree
from ..trees.brackets import TreeBuilder
from .compound import CompoundRules
from .errors import GrammarError
from .grammar import Grammar
from .networks import RuleTables

_ATTEMPTS = 1000


@torch.no_grad()
def sample(grammar: Grammar, count: int, *, max_words: int = 50, seed: int = 0) -> list[Tree]:
    """Draw labelled trees. A draw that grows past `max_words` is thrown away and made again."""
    generator = torch.Generator().manual_seed(seed)
    network, trees = grammar.network, []
    tables = network.tables()
    for _ in range(count):
        for _ in range(_ATTEMPTS):
            if isinstance(network, CompoundRules):
                z = torch.randn(1, grammar.architecture.z_size, generator=generator)
                tables = network.tables_given(z.to(tables.root))
            if (tree := _draw(grammar, tables, max_words, generator)) is not None:
                trees.append(tree)
                break
        else:
            raise GrammarError(
                f"{_ATTEMPTS} draws in a row had more than {max_words} words. Raise the limit."
            )
    return trees


def _draw(
    grammar: Grammar, tables: RuleTables, max_words: int, generator: torch.Generator
) -> Tree | None:
    def choose(log_probabilities: torch.Tensor) -> int:
        weights = log_probabilities.flatten().exp().cpu()
        return int(torch.multinomial(weights, 1, generator=generator))

    symbols, first_tag = grammar.symbols, grammar.architecture.nonterminals
    builder, words = TreeBuilder(), 1
    pending: list[int | None] = [choose(tables.root[0])]
    while pending:
        symbol = pending.pop()
        if symbol is None:
            builder.close()
            continue
        builder.open(symbols[symbol])
        pending.append(None)
        if symbol >= first_tag:
            word = choose(tables.emissions[0, symbol - first_tag])
            builder.add_word(grammar.vocabulary.terminals[word])
        elif (words := words + 1) > max_words:
            return None
        else:
            left, right = divmod(choose(tables.binary[0, symbol]), len(symbols))
            pending += [right, left]
    return builder.finish()
